package snapshot

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// head is where the HEAD of a repository stood.
type head struct {
	// Root is the repository's top folder.
	Root name `json:"root"`
	// Branch is empty if HEAD is detached, and Commit before the first commit.
	Branch name   `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
}

func (h head) String() string {
	commit := h.Commit[:min(len(h.Commit), 7)]
	switch {
	case h.Branch == "" && commit == "":
		return "nothing"
	case h.Branch == "" || commit == "":
		return string(h.Branch) + commit
	}
	return fmt.Sprintf("%s (%s)", h.Branch, commit)
}

// noteHead has the journal say where the repository that holds a path stands, if
// this is the turn's first dealing with it.
func (t *turn) noteHead(path string) {
	if root := git.Root(path); root != "" && !t.repositories[root] {
		t.repositories[root] = true
		t.line.Heads = append(t.line.Heads, t.readHead(t.name(root)))
	}
}

// readHead reads git's files, which takes a hundredth of the time of running it.
func (h *History) readHead(root name) head {
	// from resolves a path that a file of git's gives relative to dir.
	from := func(dir, path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	read := func(dir, path string) string {
		data, _ := textfile.ReadBytes(from(dir, path)) // a missing file says nothing
		return strings.TrimSpace(string(data))
	}
	dir := filepath.Join(h.abs(root), ".git")
	if linked, ok := strings.CutPrefix(read(h.abs(root), ".git"), "gitdir: "); ok {
		dir = from(h.abs(root), linked)
	}
	ref, onBranch := strings.CutPrefix(read(dir, "HEAD"), "ref: ")
	if !onBranch {
		return head{Root: root, Commit: ref}
	}
	// In the reftable format only the newest table's name is plain text. It changes with any ref.
	if tables := read(dir, "reftable/tables.list"); tables != "" {
		newest := strings.TrimSuffix(tables, ".ref")
		return head{Root: root, Commit: newest[strings.LastIndexByte(newest, '-')+1:]}
	}
	common := from(dir, read(dir, "commondir"))
	found := head{Root: root, Branch: name(strings.TrimPrefix(ref, "refs/heads/")), Commit: read(common, ref)}
	if found.Commit == "" {
		for line := range strings.Lines(read(common, "packed-refs")) {
			if commit, packed, _ := strings.Cut(strings.TrimSpace(line), " "); packed == ref {
				found.Commit = commit
			}
		}
	}
	return found
}

// movedHeads says, by the top folder of each repository that records know, how
// its HEAD has moved. For one that has not, the text is empty.
func (h *History) movedHeads(records []*record) map[string]string {
	moved := map[string]string{}
	for _, r := range records {
		for _, was := range r.Heads {
			root := h.abs(was.Root)
			if now := h.readHead(was.Root); moved[root] == "" && now != was {
				moved[root] = fmt.Sprintf("HEAD moved from %s to %s", was, now)
			} else if _, known := moved[root]; !known {
				moved[root] = ""
			}
		}
	}
	return moved
}

// headMoved looks up the nearest repository above a path.
func headMoved(moved map[string]string, path string) string {
	for path != "/" {
		path = filepath.Dir(path)
		if text, known := moved[path]; known {
			return text
		}
	}
	return ""
}
