package shelltool

import (
	"fmt"
	"regexp"
	"strings"
)

// CheckSteps is the comment with which a kept command ends. To the shell and the
// gate it means nothing. It makes the call fail when [failedStep] finds an error.
// Saved plugins hold this text, so it must not change.
const CheckSteps = "\n# mentask: fail if a step reports an error"

// failedStep returns an error if a step of a command line printed a sign of
// failure. The exit code is only that of the last step: "sort missing | uniq"
// succeeds. Bash's pipefail is no remedy, since it also fails a grep that finds
// nothing, and misses a step before a ";".
//
// Standard output may quote any error, as a report on a log does. It counts only
// if the line itself sends errors there.
func failedStep(line, stdout, stderr string) error {
	line = regexp.MustCompile(`>\s*/dev/null\s+2>&1`).ReplaceAllString(line, "") // this discards the errors
	if containsAny(line, "2>&1", "|&", "2>/dev/stdout") {
		stderr += stdout
	}
	for _, sign := range []string{"Traceback (most recent call last)", "No such file or directory", "command not found"} {
		if strings.Contains(stderr, sign) {
			return fmt.Errorf("a step of the command failed: it printed %q", sign)
		}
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
