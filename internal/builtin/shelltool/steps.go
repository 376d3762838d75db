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
	code := slices.Max(codes)
	if complained(line, code, stdout, stderr) || failedAloud(line, report, stdout) {
		return fmt.Errorf("a step of the command failed, with exit code %d", code)
	}
	return nil
}

const errorWords = `(?im)error|fatal|exception|cannot|fail`

// complained reports whether a step with the given exit code wrote an error to standard error.
func complained(line string, code int, stdout, stderr string) bool {
	line = regexp.MustCompile(`>\s*/dev/null\s+2>&1`).ReplaceAllString(line, "") // this discards the errors
	merged := containsAny(line, "2>&1", "|&", "2>/dev/stdout")
	if code != 1 { // which also means "no match" and "they differ"
		return merged || stderr != ""
	}
	return regexp.MustCompile(errorWords+`|^[\w./-]+: `).MatchString(stderr) ||
		merged && containsAny(stdout, "Traceback (most recent call last)", "No such file or directory")
}

// failedAloud reports whether a step failed that tells of it on standard output, as test
// runners do: the output speaks of a failure, or a search at the end has dropped it all.
func failedAloud(line, report, stdout string) bool {
	// The exit code of these is an answer, or the line's author has chosen to ignore it.
	excused := regexp.MustCompile(`\b([efp]?grep|rg|diff|cmp|which|command -v)\b|(^|[;&(\n])\s*(test|\[\[?) |>\s*/dev/null`)
	speaksOfFailure := regexp.MustCompile(errorWords).MatchString(stdout)
	stages := pipelineStages(line)
	if stages == nil {
		return speaksOfFailure && !excused.MatchString(line)
	}
	for entry := range strings.Lines(report) {
		codes := strings.Fields(entry)
		if len(codes) != len(stages) || slices.Contains(codes, "-") {
			continue
		}
		for i, stage := range stages[:len(stages)-1] {
			failed := codes[i] != "0" && codes[i] != strconv.Itoa(brokenPipe) && !excused.MatchString(stage)
			if failed && (speaksOfFailure || codes[len(codes)-1] != "0") {
				return true
			}
		}
	}
	return false
}

// brokenPipe is the exit code of a step when "head" has read enough.
const brokenPipe = 128 + int(syscall.SIGPIPE)

// hiddenCodes returns the exit codes in a report that the command line cannot have handled.
func hiddenCodes(line, report string) (codes []int) {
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
	if code != 1 {
		return false
	}
	stages := pipelineStages(line)
	if stages == nil {
		return false
	}
	last := stages[len(stages)-1]
	// A quiet search is a test, whose exit code is all that it has to say.
	return regexp.MustCompile(`^([ef]?grep|rg)\s`).MatchString(last) && !regexp.MustCompile(`\s(-\w*q|--quiet|--silent)`).MatchString(last)
}

// pipelineStages returns the commands of a line that is one command or one pipeline, and
// nil for any other line.
func pipelineStages(line string) (stages []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 || file.Stmts[0].Negated {
		return nil
	}
	text := func(s *syntax.Stmt) string { return line[s.Pos().Offset():min(int(s.End().Offset()), len(line))] }
	for rest := file.Stmts[0]; ; {
		switch command := rest.Cmd.(type) {
		case *syntax.CallExpr:
			return slices.Insert(stages, 0, text(rest))
		case *syntax.BinaryCmd:
			if command.Op != syntax.Pipe && command.Op != syntax.PipeAll {
				return nil
			}
			stages, rest = slices.Insert(stages, 0, text(command.Y)), command.X
		default:
			return nil
		}
	}
}

// joinLines puts b after a, on a line of its own.
func joinLines(a, b string) string {
	if a == "" || b == "" || strings.HasSuffix(a, "\n") {
		return a + b
	}
	return a + "\n" + b
}
