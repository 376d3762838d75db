package packs

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// removeBuilds deletes the native builds of one version of a plugin. The forge
// marks a build's folder with a file KIND-DIGEST for each version that uses it,
// and a build that another version shares loses only this version's marks.
func (s Scope) removeBuilds(digest string) (err error) {
	root := filepath.Join(s.Dirs.Cache, "forge", "builds")
	builds, _ := os.ReadDir(root) // it is missing until something is compiled
	for _, b := range builds {
		dir := filepath.Join(root, b.Name())
		files, _ := os.ReadDir(dir) // another process may have pruned it
		var own []string
		shared := false
		for _, f := range files {
			kind, version, _ := strings.Cut(f.Name(), "-")
			switch {
			case !slices.Contains([]string{"built", "passed"}, kind):
			case version == digest:
				own = append(own, filepath.Join(dir, f.Name()))
			default:
				shared = true
			}
		}
		if len(own) > 0 && !shared {
			own = []string{dir}
		}
		for _, path := range own {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}
