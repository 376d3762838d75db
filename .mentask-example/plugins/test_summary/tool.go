// Runs the project's pytest or vitest, and returns the counts and the first lines
// of each failure. It is much shorter than the runner's own output.
//
//mentask:allow exec write
//mentask:timeout 10m
package test_summary

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

type Input struct {
	// test files or folders; all tests by default
	Paths []string `json:"paths,omitempty"`
}

// report is JUnit's XML, which both runners write.
type report struct {
	Cases []struct {
		Class   string   `xml:"classname,attr"`
		Name    string   `xml:"name,attr"`
		Skipped *outcome `xml:"skipped"`
		Failure *outcome `xml:"failure"`
		Error   *outcome `xml:"error"`
	} `xml:"testsuite>testcase"`
}

type outcome struct {
	Message string `xml:"message,attr"`
}

func Run(ctx context.Context, in Input) (string, error) {
	path := filepath.Join(os.TempDir(), "junit.xml")
	args, err := runner(path)
	if err != nil {
		return "", err
	}
	for _, p := range in.Paths {
		if strings.HasPrefix(p, "-") {
			return "", fmt.Errorf("%s is an option, not a path", p)
		}
		args = append(args, p)
	}
	// Failing tests make the runner fail too, so only a missing report is an error.
	output, failed := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput()
	var r report
	data, err := os.ReadFile(path)
	if err != nil || xml.Unmarshal(data, &r) != nil || len(r.Cases) == 0 {
		return "", fmt.Errorf("%s reported no tests (%v): %s", args[0], failed, output[max(0, len(output)-2000):])
	}
	return r.summary(), nil
}

func runner(reportPath string) ([]string, error) {
	for _, args := range [][]string{
		{".venv/bin/pytest", "-q", "--junitxml=" + reportPath},
		{"node_modules/.bin/vitest", "run", "--reporter=junit", "--outputFile=" + reportPath},
	} {
		if _, err := os.Stat(args[0]); err == nil {
			return args, nil
		}
	}
	return nil, errors.New("there is neither .venv/bin/pytest nor node_modules/.bin/vitest")
}

func (r report) summary() string {
	var failures []string
	skipped := 0
	for _, c := range r.Cases {
		if c.Failure == nil {
			c.Failure = c.Error
		}
		if c.Failure != nil {
			failures = append(failures, fmt.Sprintf("\n%s %s: %.200s", c.Class, c.Name, strings.Join(strings.Fields(c.Failure.Message), " ")))
		} else if c.Skipped != nil {
			skipped++
		}
	}
	return fmt.Sprintf("%d passed, %d failed, %d skipped", len(r.Cases)-len(failures)-skipped, len(failures), skipped) + strings.Join(failures, "")
}
