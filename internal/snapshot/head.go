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

// noteHead records in the journal the HEAD of the repository that holds a path, the
// first time the turn touches that repository.
func (t *turn) noteHead(path string) {
	if root := git.Root(path); root != "" && !t.repositories[root] {
		t.repositories[root] = true
		t.line.Heads = append(t.line.Heads, t.readHead(t.name(root)))
	}
}

// readHead reads HEAD from git's files, which is a hundred times faster than running
// git.
func (h *History) readHead(root name) head {
	read := func(dir, path string) string {
		data, _ := textfile.ReadBytes(filepath.Join(dir, path)) // a missing file counts as empty
		return strings.TrimSpace(string(data))
	}
	dir, common := git.Dirs(h.abs(root))
	ref, onBranch := strings.CutPrefix(read(dir, "HEAD"), "ref: ")
	if !onBranch || !filepath.IsLocal(ref) {
		return head{Root: root, Commit: ref}
	}
	// In the reftable format only the newest table's name is plain text. It changes with any ref.
	if tables := read(dir, "reftable/tables.list"); tables != "" {
		newest := strings.TrimSuffix(tables, ".ref")
		return head{Root: root, Commit: newest[strings.LastIndexByte(newest, '-')+1:]}
	}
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

// movedHeads maps the top folder of each repository in the records to a sentence on how
// its HEAD has moved since, or to "" if it has not.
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

// headMoved returns the sentence in moved for the nearest repository above a path.
func headMoved(moved map[string]string, path string) string {
	for path != "/" {
		path = filepath.Dir(path)
		if text, known := moved[path]; known {
			return text
		}
	}
	return ""
}
