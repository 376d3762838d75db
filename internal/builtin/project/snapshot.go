package project

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Snapshot describes the environment in a few lines, to spare the model its
// first calls. It starts no process: git would obey the folder's config.
func (p *Project) Snapshot(now time.Time) string {
	text := fmt.Sprintf("Workspace: %s (%s/%s). Date: %s.", p.opts.Dirs.Workspace, runtime.GOOS, runtime.GOARCH, now.Format(time.DateOnly))
	if branch := p.Branch(); branch != "" {
		text += " Git branch: " + plainName(branch) + "."
	}
	return text + "\nTop level: " + p.topLevel()
}

// Branch returns the git branch that is checked out, or "".
func (p *Project) Branch() string {
	dir := filepath.Join(p.root, ".git")
	if link, err := textfile.Read(dir); err == nil { // a worktree or a submodule
		if dir = strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")); !filepath.IsAbs(dir) {
			dir = filepath.Join(p.root, dir)
		}
	}
	head, _ := textfile.Read(filepath.Join(dir, "HEAD"))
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
		name := plainName(e.Name())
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

// plainName quotes a name that could pass for more than a name.
func plainName(name string) string {
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name || strings.ContainsAny(name, " <") {
		return strings.ReplaceAll(quoted, "<", `\x3c`)
	}
	return name
}
