package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Snapshot describes the environment in a few lines, to spare the model its
// first calls.
func (p *Project) Snapshot(ctx context.Context, now time.Time) string {
	text := fmt.Sprintf("Workspace: %s (%s/%s). Date: %s.", p.opts.Dirs.Workspace, runtime.GOOS, runtime.GOARCH, now.Format(time.DateOnly))
	if branch := p.Branch(); branch != "" {
		text += " Git branch: " + quoteName(branch) + "."
	}
	return text + "\nTop level: " + p.topLevel() + p.uncommitted(ctx)
}

// uncommitted lists the workspace's uncommitted changes as "git status --short" does.
// It says nothing where git is missing or slow.
func (p *Project) uncommitted(ctx context.Context) string {
	if git.Root(p.root) == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, limits.SnapshotGit)
	defer cancel()
	out, err := git.Output(ctx, p.opts.Dirs, p.root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--", ":(literal)"+p.opts.Dirs.Workspace)
	if err != nil || len(out) == 0 {
		return ""
	}
	entries := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
	var names []string
	for _, entry := range entries[:min(len(entries), limits.SnapshotDirty)] {
		names = append(names, strings.TrimSpace(entry[:2])+" "+p.show(filepath.Join(p.root, entry[3:])))
	}
	if more := len(entries) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return "\nUncommitted: " + strings.Join(names, ", ")
}

// Branch returns the git branch that is checked out, or "".
func (p *Project) Branch() string {
	head, _ := textfile.Read(filepath.Join(git.Dir(p.root), "HEAD"))
	if branch, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/"); ok {
		return branch
	}
	return ""
}

func (p *Project) topLevel() string {
	const scanned = 1000 // a huge folder must not delay the first request
	dir, err := os.Open(p.opts.Dirs.Workspace)
	if err != nil {
		return "(unreadable)"
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(scanned)
	var names []string
	for _, e := range entries {
		name := quoteName(e.Name())
		if e.IsDir() {
			name += "/"
		}
		if e.Name() != ".git" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	switch {
	case len(names) == 0:
		return "(empty)"
	case len(names) > limits.SnapshotEntries:
		names = append(names[:limits.SnapshotEntries], "…")
	}
	return strings.Join(names, " ")
}
