package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/builtin/delegate"
	"github.com/mentask-go/mentask/internal/builtin/jsonanswer"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Finding is a fault that a reviewer found. Its texts are the model's.
type Finding struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Severity string `json:"severity"`
	Text     string `json:"text"`
	// Case shows the fault: an input, what happens and what should.
	Case string `json:"case"`
}

func (f Finding) String() string {
	return fmt.Sprintf("%s:%d: %s: %s\nFailing case: %s", f.File, f.Line, f.Severity, f.Text, f.Case)
}

const findingsSchema = `{"type":"array","items":{"type":"object","required":["file","line","severity","text","case"],"properties":{
	"file":{"type":"string"},"line":{"type":"integer","minimum":0},"severity":{"enum":["high","medium","low"]},
	"text":{"type":"string"},"case":{"type":"string"}}}}`

// ErrNoChange reports that there is nothing to review.
var ErrNoChange = errors.New("there is no change to review")

// ReviewChange has a read-only sub-agent review the uncommitted change, or all
// since HEAD parted from ref. The worst findings come first. The conversation, if
// there is one, hears of them.
func (s *Session) ReviewChange(ctx context.Context, ref string) ([]Finding, error) {
	s.refresh()
	change, err := s.describeChange(ctx, ref)
	if err != nil {
		return nil, err
	}
	schema, err := jsonanswer.NewSchema(json.RawMessage(findingsSchema))
	if err != nil {
		return nil, err
	}
	reply, err := s.runDelegate(ctx, delegate.Job{
		ID: s.ID() + "/review", Caller: s.ID(), Task: change, Instructions: prompt("review"), ReadOnly: true,
		Declares: func(name string) bool {
			tool, _ := s.registry.Lookup(name)
			return slices.Contains([]string{"read", "search", "command"}, tool.Kind) || name == "call_tool"
		},
		Check: func(reply string) error { _, err := schema.Value(reply); return err },
		Emit:  s.emitReviewer,
	})
	if err != nil {
		return nil, err
	}
	value, err := schema.Value(reply)
	if err != nil {
		return nil, fmt.Errorf("the reviewer failed: %w", err)
	}
	var findings []Finding
	if err := json.Unmarshal(value, &findings); err != nil {
		return nil, fmt.Errorf("the reviewer failed: %w", err)
	}
	rank := func(f Finding) int { return slices.Index([]string{"high", "medium", "low"}, f.Severity) }
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(rank(a), rank(b)) })
	news := fmt.Sprintf("The user had the change reviewed. Findings: %d.", len(findings))
	for i, f := range findings {
		news += fmt.Sprintf("\n%d. %s", i+1, f)
	}
	s.Tell(news)
	return findings, nil
}

// emitReviewer shows the reviewer's calls, but not its reply, which is JSON.
func (s *Session) emitReviewer(e event.Event) {
	switch e.Type {
	case event.Usage:
		s.charge(s.ID(), e)
	case event.ToolCall, event.Progress, event.ToolResult, event.Notice:
		if e.Kind != "error" && e.Kind != "limit" { // those come back as the review's error
			s.emit(e)
		}
	}
}

// describeChange is the reviewer's task: the diff, less secret and denied files.
// Outside a repository, the change is the conversation's.
func (s *Session) describeChange(ctx context.Context, ref string) (string, error) {
	root := git.Root(s.dirs.Workspace)
	if root == "" {
		if ref != "" || s.ID() == "" {
			return "", &ConfigError{fmt.Errorf("%s is not in a git repository", s.dirs.Workspace)}
		}
		diff, _ := s.undo.Diff(s.ID(), s.isSecret) // with an error there is no diff
		if diff == "" {
			return "", ErrNoChange
		}
		return fmt.Sprintf("Review this change:\n%.*s", limits.ReviewDiffBytes, diff), nil
	}
	base, err := git.Base(ctx, s.dirs, root, ref)
	if err != nil {
		return "", &ConfigError{err}
	}
	changed, untracked, err := git.ChangedSince(ctx, s.dirs, root, base)
	if err != nil {
		return "", err
	}
	leftOut := func(name string) bool {
		path := filepath.Join(root, name)
		return !paths.Within(s.dirs.Workspace, path) || s.isSecret(path)
	}
	changed, untracked = slices.DeleteFunc(changed, leftOut), slices.DeleteFunc(untracked, leftOut)
	switch count := len(changed) + len(untracked); {
	case count == 0:
		return "", ErrNoChange
	case count > limits.ReviewFiles:
		return "", fmt.Errorf("%d files have changed, and a review takes at most %d; name a nearer commit, or start in a subfolder", count, limits.ReviewFiles)
	}

	var task strings.Builder
	list := func(heading string, names []string) {
		for i, name := range names {
			if i == 0 {
				task.WriteString("\n" + heading + "\n")
			}
			task.WriteString(s.dirs.Show(filepath.Join(root, name)) + "\n")
		}
	}
	fmt.Fprintf(&task, "Review the change since commit %s.\n", base)
	list("Changed files:", changed)
	list("New files, which the diff leaves out, so read them:", untracked)
	if len(changed) == 0 {
		return task.String(), nil
	}
	folder, _ := filepath.Rel(root, s.dirs.Workspace) // the workspace is in root
	args := []string{"diff", "--no-renames", "--no-color", "--no-ext-diff"}
	if folder != "." {
		args = append(args, "--relative="+folder+"/")
	}
	args = append(args, base, "--")
	for _, name := range changed {
		args = append(args, ":(literal)"+name)
	}
	diff, err := git.Output(ctx, s.dirs, root, args...)
	fmt.Fprintf(&task, "\n%.*s", limits.ReviewDiffBytes, diff)
	if len(diff) > limits.ReviewDiffBytes {
		fmt.Fprintf(&task, "\n[The diff is cut here. See the rest with: git diff %s -- FILE]", base)
	}
	return task.String(), err
}
