// Gives done, total and the next task from the tasks.md of each OpenSpec change.
//
//mentask:allow read
//mentask:provides context
package openspec

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	changesDir = "openspec/changes"
	// maxListed keeps the text of Context short, since every request pays for it.
	maxListed = 8
)

// Input picks the changes.
type Input struct {
	// name of a folder in openspec/changes; leave out for all
	Change string `json:"change,omitempty"`
}

// Progress is how far one change has come.
type Progress struct {
	Change string `json:"change"`
	Done   int    `json:"done"`
	Total  int    `json:"total"`
	Next   string `json:"next,omitempty"`
	// Problem says why the tasks could not be counted.
	Problem string `json:"problem,omitempty"`

	edited time.Time
}

// Run reports on the changes that are not archived.
func Run(_ context.Context, in Input) ([]Progress, error) {
	names, err := changeNames()
	if err != nil {
		return nil, err
	}
	if in.Change != "" {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, in.Change) })
		if i < 0 {
			return nil, fmt.Errorf("there is no change %q in %s; there are: %s", in.Change, changesDir, strings.Join(names, ", "))
		}
		names = names[i : i+1]
	}
	all := []Progress{}
	for _, name := range names {
		all = append(all, progressOf(name))
	}
	return all, nil
}

// Context lists the unfinished changes, the last edited first. It is read again
// after a handoff, so the model goes on at the right task.
func Context(ctx context.Context) (string, error) {
	all, err := Run(ctx, Input{})
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	open := slices.DeleteFunc(all, func(p Progress) bool { return p.Done == p.Total && p.Problem == "" })
	if len(open) == 0 {
		return "", err
	}
	slices.SortStableFunc(open, func(a, b Progress) int { return b.edited.Compare(a.edited) })
	text := "Unfinished OpenSpec changes. When you finish a task, tick it in " + changesDir + "/NAME/tasks.md. The tool openspec gives the current counts."
	for i, p := range open {
		switch {
		case i == maxListed:
			return fmt.Sprintf("%s\n- and %d more", text, len(open)-i), nil
		case p.Problem != "":
			text += fmt.Sprintf("\n- %s: %s", p.Change, p.Problem)
		default:
			text += fmt.Sprintf("\n- %s: %d of %d done; next: %.200s", p.Change, p.Done, p.Total, p.Next)
		}
	}
	return text, nil
}

func changeNames() (names []string, err error) {
	entries, err := os.ReadDir(changesDir)
	for _, e := range entries {
		if e.IsDir() && e.Name() != "archive" && !strings.HasPrefix(e.Name(), ".") {
			names = append(names, e.Name())
		}
	}
	return names, err
}

// progressOf counts as OpenSpec does: every checkbox, also a nested one or one in
// a code fence. A mark such as [-] or [~] is a task that is not done.
func progressOf(change string) Progress {
	p := Progress{Change: change}
	text, edited, err := readTasks(filepath.Join(changesDir, change))
	if p.edited = edited; err != nil {
		p.Problem = err.Error()
	}
	task := regexp.MustCompile(`^\s*(?:[-*+]|\d+[.)])\s*\[([^\]])\]([^(].*|$)`)
	for line := range strings.Lines(text) {
		match := task.FindStringSubmatch(strings.TrimRight(line, "\r\n"))
		if match == nil {
			continue
		}
		if p.Total++; strings.EqualFold(match[1], "x") {
			p.Done++
		} else if p.Next == "" {
			p.Next = strings.TrimSpace(match[2])
		}
	}
	return p
}

// readTasks gives no text for a change that has no tasks.md yet.
func readTasks(dir string) (text string, edited time.Time, err error) {
	entries, err := os.ReadDir(dir)
	i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), "tasks.md") })
	if i < 0 {
		return "", edited, err
	}
	if info, err := entries[i].Info(); err == nil {
		edited = info.ModTime()
	}
	data, err := os.ReadFile(filepath.Join(dir, entries[i].Name()))
	if slices.Contains(data, 0) {
		return "", edited, errors.New("its tasks.md is UTF-16 or binary; save it as UTF-8")
	}
	return strings.TrimPrefix(string(data), "\uFEFF"), edited, err
}
