package shelltool

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// CheckSteps is the comment with which a kept command ends. To the shell and the
// gate it means nothing. It makes the call fail when [failedStep] finds an error.
// Saved plugins hold this text, so it must not change.
const CheckSteps = "\n# mentask: fail if a step reports an error"

// reportSteps goes before a checked command. It has bash write, to descriptor 3, the exit
// codes that later steps would hide: those before the end of a pipeline, and those that
// nothing tests. Each line ends in a field that is none of these. Unlike pipefail and -e,
// it changes nothing of what runs. It has no newline, so that errors keep their line numbers.
const reportSteps = `[ -z "$BASH" ] || { exec 19>&3 3>&-; set -ET; trap 'echo "$? -" >&19' ERR; ` +
	`trap 'case "${PIPESTATUS[@]}" in *[1-9]*" "*) echo "${PIPESTATUS[@]}" >&19;; esac' DEBUG EXIT; }; `

// failedStep returns an error if a step of a command line failed, though the line's exit
// code is that of its last step: "sort missing | uniq" succeeds. Report is what
// [reportSteps] wrote. An exit code alone is no failure, since grep has one when it finds
// nothing, and an error in the output is none, since a report on a log may quote it.
func failedStep(line, report, stdout, stderr string) error {
	// Bash reports no code from a pipeline inside $(…), nor does "find -exec" pass one on.
	for _, sign := range []string{"No such file or directory", "command not found"} {
		if strings.Contains(stderr, sign) {
			return fmt.Errorf("a step of the command failed: it printed %q", sign)
		}
	}
	var codes []string
	for entry := range strings.Lines(report) {
		if fields := strings.Fields(entry); len(fields) > 0 {
			codes = append(codes, fields[:len(fields)-1]...)
		}
	}
	// A step that "head" has stopped listening to gets SIGPIPE, or says so itself.
	const brokenPipe = "141"
	codes = slices.DeleteFunc(codes, func(code string) bool { return code == "0" || code == brokenPipe })
	if len(codes) == 0 || strings.Contains(stderr, "Broken pipe") {
		return nil
	}
	complained := stderr != ""
	line = regexp.MustCompile(`>\s*/dev/null\s+2>&1`).ReplaceAllString(line, "") // this discards the errors
	if containsAny(line, "2>&1", "|&", "2>/dev/stdout") {
		// Errors are mixed with the output here, and 1 is also the code for "no match".
		complained = complained || slices.ContainsFunc(codes, func(code string) bool { return code != "1" }) ||
			containsAny(stdout, "Traceback (most recent call last)", "No such file or directory")
	}
	if complained {
		return fmt.Errorf("a step of the command failed, with exit code %s", codes[0])
	}
	return nil
}

// joinLines puts b after a, on a line of its own.
func joinLines(a, b string) string {
	if a == "" || b == "" || strings.HasSuffix(a, "\n") {
		return a + b
	}
	return a + "\n" + b
}
