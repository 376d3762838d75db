package lsp

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/internal/sys/walk"
)

// scan returns the workspace's source files that hold a word, in the order of
// their paths, and the stamps of all its source files.
func (c *Checker) scan(ctx context.Context, word string) (containing []*sourceFile, stamps map[string]textfile.Stamp, err error) {
	root := c.opts.Dirs.Workspace
	dir, err := os.Open(root)
	if err != nil {
		return nil, nil, err
	}
	defer dir.Close()
	configured, _ := c.opts.Servers()
	var mu sync.Mutex
	stamps = map[string]textfile.Stamp{}
	err = walk.Tree{Dir: dir, Path: root, Top: root}.Walk(ctx, func(e *walk.Entry) error {
		path := filepath.Join(root, e.Path)
		if e.Ignored || e.Name == "node_modules" {
			return fs.SkipDir
		}
		var st unix.Stat_t
		if !e.Type.IsRegular() || len(symbolServers(configured, path)) == 0 && language(path) != "go" || c.opts.Secret(path) || e.Lstat(&st) != nil {
			return nil
		}
		text, _ := textfile.Read(path) // what cannot be read holds no symbol
		contains := wordIndex(string(text), word) >= 0
		mu.Lock()
		defer mu.Unlock()
		if stamps[path] = textfile.StampFrom(&st); contains {
			containing = append(containing, newSourceFile(path, text))
		}
		return nil
	})
	slices.SortFunc(containing, func(a, b *sourceFile) int { return strings.Compare(a.path, b.path) })
	return containing, stamps, err
}
