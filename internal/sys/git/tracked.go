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

// list returns the tracked names in the index's order, which is sorted by bytes.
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
		names, err := splitNames(Output(ctx, dirs, root, "ls-files", "-z"))
		if err != nil {
			return nil
		}
		t.root, t.index, t.names = root, index, names
	}
	return t.names
}
