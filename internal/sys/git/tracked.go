package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Dir returns the folder that holds HEAD and the index of the checkout at root.
// In a worktree or a submodule, .git is a file that names it.
func Dir(root string) string {
	dir := filepath.Join(root, ".git")
	if link, err := textfile.Read(dir); err == nil {
		return paths.Real(root, strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")))
	}
	return dir
}

// Tracked remembers which files a repository tracks, until its index changes.
// The zero value is ready, and it is safe for concurrent use.
type Tracked struct {
	mu    sync.Mutex
	root  string
	index textfile.Stamp
	names []string
}

// In returns a func that reports whether the repository around dir tracks an
// absolute path, or anything below it. Without git, nothing is tracked.
func (t *Tracked) In(ctx context.Context, dirs paths.Dirs, dir string) func(path string) bool {
	root := Root(dir)
	names := t.list(ctx, dirs, root)
	return func(path string) bool {
		name := strings.TrimPrefix(strings.TrimPrefix(path, root), "/")
		_, isFile := slices.BinarySearch(names, name)
		i, _ := slices.BinarySearch(names, name+"/")
		return isFile || i < len(names) && strings.HasPrefix(names[i], name+"/")
	}
}

// list is in the index's order, which is that of the names' bytes.
func (t *Tracked) list(ctx context.Context, dirs paths.Dirs, root string) []string {
	if root == "" {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	index := textfile.StampOf(filepath.Join(Dir(root), "index"))
	if !index.Exists() {
		return nil
	}
	if root != t.root || index != t.index {
		out, err := Output(ctx, dirs, root, "ls-files", "-z")
		if err != nil {
			return nil
		}
		t.root, t.index, t.names = root, index, strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
	}
	return t.names
}
