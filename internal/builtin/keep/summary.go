package keep

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/shell"
)

// Summary tells the user what the command that was kept under a name runs, and how to
// call it. Arguments are those of its run_shell_command call.
func Summary(name string, arguments json.RawMessage, inputs map[string]string, workspace string) string {
	var c commandCall
	_ = json.Unmarshal(arguments, &c)        // it was read when it was kept,
	slots, _ := findSlots(c.Command, inputs) // and these were found
	command, call, end := "", []string{"/" + name}, 0
	for _, s := range slots {
		command, end = command+c.Command[end:s.start]+"{"+s.input+"}", s.end
		if word := s.input + "=" + asWord(inputs[s.input]); !slices.Contains(call, word) {
			call = append(call, word)
		}
	}
	command = strings.TrimSpace(command + c.Command[end:])
	text := fmt.Sprintf("%s runs: %s\n", name, command)
	date := regexp.MustCompile(`\d{4}([-_/]\d\d){1,2}`)
	if dates := date.FindAllString(command, -1); len(dates) > 0 && date.MatchString(strings.Join(call, " ")) {
		text += "Careful: whatever the arguments, it uses " + strings.Join(slices.Compact(dates), ", ") + "\n"
	}
	if files := fixedOutputs(c.Command, inputs, workspace); len(files) > 0 && len(inputs) > 0 {
		text += "Careful: whatever the arguments, it overwrites " + strings.Join(files, ", ") + "\n"
	}
	return text + "To run it: " + strings.Join(call, " ")
}

// asWord quotes a value as "/NAME" needs it.
func asWord(value string) string {
	switch {
	case !strings.ContainsAny(value, " \t\n"):
		return value
	case strings.Contains(value, `"`):
		return "'" + value + "'"
	}
	return `"` + value + `"`
}

// fixedOutputs returns the files that a command is known to overwrite and that no input names.
func fixedOutputs(command string, inputs map[string]string, workspace string) (files []string) {
	parts, _ := shell.Read(command, workspace, "") // findSlots has parsed it
	for _, part := range parts {
		for _, file := range part.Overwrites {
			file = strings.TrimPrefix(file, workspace+"/")
			fixed := !strings.HasSuffix(file, "/") && !strings.HasPrefix(file, "/dev/") && !slices.Contains(files, file)
			for _, literal := range inputs {
				fixed = fixed && !strings.Contains(file, path.Base(literal)) && !strings.Contains(literal, file)
			}
			if fixed {
				files = append(files, file)
			}
		}
	}
	return files
}
