package packs

import (
	"context"
	"io/fs"
	"path"

	"github.com/mentask-go/mentask/internal/limits"
)

// tree is a folder or a commit that holds packs. Its paths use slashes.
type tree interface {
	// list returns everything except folders at or below a path. It may stop once it has
	// more entries than a pack may hold.
	list(ctx context.Context, below string) ([]entry, error)
	// read returns the content of each entry, all of which are regular files.
	read(ctx context.Context, entries []entry) ([][]byte, error)
}

type entry struct {
	path string
	mode fs.FileMode
	size int64
	// object is the ID that git has for the content.
	object string
}

// folder is a tree on disk or in the binary.
type folder struct{ files fs.FS }

func (f folder) list(_ context.Context, below string) (entries []entry, err error) {
	err = fs.WalkDir(f.files, below, func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case len(entries) > limits.PackFiles:
			return fs.SkipAll
		case name == path.Join(below, ".git"): // the checkout's own, which is no part of the pack
			if d.IsDir() {
				return fs.SkipDir
			}
			return nil
		case d.IsDir():
			return nil
		}
		info, err := d.Info()
		if err == nil {
			entries = append(entries, entry{path: name, mode: info.Mode(), size: info.Size()})
		}
		return err
	})
	return entries, err
}

func (f folder) read(_ context.Context, entries []entry) (contents [][]byte, err error) {
	contents = make([][]byte, len(entries))
	for i, e := range entries {
		if contents[i], err = fs.ReadFile(f.files, e.path); err != nil {
			return nil, err
		}
	}
	return contents, nil
}
