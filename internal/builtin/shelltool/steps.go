package shelltool

import (
	_ "embed" // for the script
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/syntax"
)

// CheckSteps is the comment with which a kept command ends. To the shell and the
// gate it means nothing. It makes the call fail when [failedStep] finds an error.
// Saved plugins hold this text, so it must not change.
const CheckSteps = "\n# mentask: fail if a step reports an error"

//go:embed steps.sh
var stepsScript string

// reportingSteps returns a script that runs line and reports its steps' exit codes.
func reportingSteps(line string) string {
	return regexp.MustCompile(`(?m)^#.*\n|\n`).ReplaceAllString(stepsScript, " ") + line
}

// failedStep returns an error if a step of a command line failed, though the line's exit
// code is that of its last step: "sort missing | uniq" succeeds. Report is what steps.sh
// wrote. An exit code alone is no failure, since grep has one when it finds nothing. An
// error in the output alone is none, since a report on a log may quote it.
func failedStep(line, report, stdout, stderr string) error {
	// Some programs, such as "find -exec", pass on no exit code.
	for _, sign := range []string{"No such file or directory", "command not found"} {
		if strings.Contains(stderr, sign) {
			return fmt.Errorf("a step of the command failed: it printed %q", sign)
		}
	}
	codes := hiddenCodes(line, report)
	if len(codes) == 0 || strings.Contains(stderr, "Broken pipe") {
		return nil
	}
	line = regexp.MustCompile(`>\s*/dev/null\s+2>&1`).ReplaceAllString(line, "") // this discards the errors
	merged := containsAny(line, "2>&1", "|&", "2>/dev/stdout")
	code := slices.Max(codes)
	complained := merged || stderr != ""
	if code == 1 { // which also means "no match" and "they differ"
		const errorWords = `(?im)error|fatal|exception|cannot|fail`
		searches := regexp.MustCompile(`\b([ef]?grep|rg|diff|cmp)\b`).MatchString(line)
		complained = regexp.MustCompile(errorWords+`|^[\w./-]+: `).MatchString(stderr) ||
			merged && containsAny(stdout, "Traceback (most recent call last)", "No such file or directory") ||
			merged && !searches && regexp.MustCompile(errorWords).MatchString(stdout)
	}
	if complained {
		return fmt.Errorf("a step of the command failed, with exit code %d", code)
	}
	return nil
}

// hiddenCodes returns the exit codes in a report that the command line cannot have handled.
func hiddenCodes(line, report string) (codes []int) {
	// A step gets SIGPIPE when "head" has read enough.
	const brokenPipe = 128 + int(syscall.SIGPIPE)
	mayHandle := regexp.MustCompile(`\|\||\$\?|\b(if|while|until)\b`).MatchString(line)
	for entry := range strings.Lines(report) {
		fields := strings.Fields(entry)
		if mayHandle && len(fields) > 0 {
			fields = fields[:len(fields)-1] // only a pipeline's last code can be tested
		}
		for _, field := range fields {
			if code, err := strconv.Atoi(field); err == nil && code != 0 && code != brokenPipe {
				codes = append(codes, code)
			}
		}
	}
	return codes
}

// foundNothing reports whether a line's exit code only says that the search with which
// it ends had no match. For a kept command that is an answer, as from "grep -c".
func foundNothing(line string, code int) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if code != 1 || err != nil || len(file.Stmts) != 1 || file.Stmts[0].Negated {
		return false
	}
	last := file.Stmts[0].Cmd
	if pipeline, ok := last.(*syntax.BinaryCmd); ok && pipeline.Op == syntax.Pipe {
		last = pipeline.Y.Cmd
	}
	call, ok := last.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || !slices.Contains([]string{"grep", "egrep", "fgrep", "rg"}, call.Args[0].Lit()) {
		return false
	}
	// A quiet search is a test, whose exit code is all that it has to say.
	quiet := regexp.MustCompile(`^(-\w*q|--quiet|--silent)`)
	return !slices.ContainsFunc(call.Args, func(word *syntax.Word) bool { return quiet.MatchString(word.Lit()) })
}

// joinLines puts b after a, on a line of its own.
func joinLines(a, b string) string {
	if a == "" || b == "" || strings.HasSuffix(a, "\n") {
		return a + b
	}
	return a + "\n" + b
}
