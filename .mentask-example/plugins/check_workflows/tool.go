// Checks the GitHub Actions workflows for actions that are not pinned to a
// commit, jobs with no time limit or no permissions, and needs that name no job.
//
//mentask:allow read
package check_workflows

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

type Input struct{}

// A yaml.Node keeps its line, which is 0 if the key is missing.
type workflow struct {
	Permissions yaml.Node
	Jobs        map[string]job
}

type job struct {
	Permissions, Needs, Uses yaml.Node
	Timeout                  yaml.Node `yaml:"timeout-minutes"`
	Steps                    []struct{ Uses yaml.Node }
}

var pinned = regexp.MustCompile(`^\./|@[0-9a-f]{40}$|@sha256:`)

func Run(ctx context.Context, in Input) (string, error) {
	paths, err := doublestar.FilepathGlob(".github/workflows/*.{yml,yaml}")
	if err != nil || len(paths) == 0 {
		return "", errors.New("there are no workflows in .github/workflows")
	}
	slices.Sort(paths)
	var problems []string
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		var w workflow
		if err := yaml.Unmarshal(data, &w); err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		if len(w.Jobs) == 0 {
			return "", fmt.Errorf("%s has no jobs", path)
		}
		for _, name := range slices.Sorted(maps.Keys(w.Jobs)) {
			for _, problem := range w.check(w.Jobs[name]) {
				problems = append(problems, fmt.Sprintf("%s: job %s: %s", path, name, problem))
			}
		}
	}
	return strings.Join(append(problems, fmt.Sprintf("workflows: %d, problems: %d", len(paths), len(problems))), "\n"), nil
}

func (w workflow) check(j job) (problems []string) {
	// A job that calls another workflow cannot set a time limit.
	if j.Timeout.Line == 0 && j.Uses.Line == 0 {
		problems = append(problems, "no timeout-minutes")
	}
	if j.Permissions.Line == 0 && w.Permissions.Line == 0 {
		problems = append(problems, "no permissions, so its token has the repository's default")
	}
	for _, need := range append(j.Needs.Content, &j.Needs) {
		if _, exists := w.Jobs[need.Value]; need.Kind == yaml.ScalarNode && !exists {
			problems = append(problems, fmt.Sprintf("line %d needs %s, which is no job", need.Line, need.Value))
		}
	}
	actions := []yaml.Node{j.Uses}
	for _, step := range j.Steps {
		actions = append(actions, step.Uses)
	}
	for _, action := range actions {
		if action.Kind == yaml.ScalarNode && !pinned.MatchString(action.Value) {
			problems = append(problems, fmt.Sprintf("line %d uses %s, which is not pinned to a commit", action.Line, action.Value))
		}
	}
	return problems
}
