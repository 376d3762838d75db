package keep

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Inputs returns the values that can be inputs of a command, under the names
// "value", "value2" and so on. Arguments are those of its run_shell_command call.
//
// In "sum orders-2026-08.csv > report-2026-08.csv", the value orders-2026-08.csv gives
// the input 2026-08. Otherwise a call for September would overwrite August's report.
func Inputs(arguments json.RawMessage, values []string) map[string]string {
	var c commandCall
	_ = json.Unmarshal(arguments, &c) // with no command there are no inputs
	whole := usableInputs(c, values)
	values = slices.Clone(values)
	for i, value := range values {
		number := regexp.MustCompile(`\d{3,}([-_.]\d+)*|\d+([-_.]\d+)+`).FindString(value)
		if staysBehind(c.Command, whole, number) && len(usableInputs(c, []string{number})) > 0 {
			values[i] = number
		}
	}
	return usableInputs(c, values)
}

func usableInputs(c commandCall, values []string) map[string]string {
	inputs := map[string]string{}
	for _, value := range values {
		name := "value"
		if len(inputs) > 0 {
			name += strconv.Itoa(len(inputs) + 1)
		}
		inputs[name] = value
		if _, _, err := commandSource(request{Name: "tool", Inputs: inputs}, c); err != nil {
			delete(inputs, name)
		}
	}
	return inputs
}

// staysBehind reports whether a command holds a number outside its inputs, and there
// most likely means the same by it: the number is a date, or it is in a file's name.
func staysBehind(command string, inputs map[string]string, number string) bool {
	const name = "~number" // findSlots gives it what the inputs of its length leave
	inputs = maps.Clone(inputs)
	inputs[name] = number
	slots, err := findSlots(command, inputs)
	return err == nil && (strings.Contains(number, "-") ||
		!slices.ContainsFunc(slots, func(s slot) bool { return s.input == name && !inFileName(command, s) }))
}
