package git

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Files lists the absolute paths that "git ls-files" prints in dir for the given arguments.
func Files(ctx context.Context, dirs paths.Dirs, dir string, args ...string) ([]string, error) {
	root := Root(dir)
	files, err := splitNames(Output(ctx, dirs, root, append([]string{"-C", dir, "ls-files", "-z", "--full-name"}, args...)...))
	for i, name := range files {
		files[i] = filepath.Join(root, name)
	}
	return files, err
}

// Blob is a file's content in the index or in a commit.
type Blob struct {
	// Path is absolute.
	Path, Hash string
}

// Blobs lists what the index and HEAD hold, in the repository at root.
func Blobs(ctx context.Context, dirs paths.Dirs, root string) (staged, committed []Blob, err error) {
	list := func(hashField int, args ...string) (blobs []Blob, err error) {
		out, err := Output(ctx, dirs, root, args...)
		for entry := range strings.SplitSeq(string(out), "\x00") {
			facts, name, _ := strings.Cut(entry, "\t")
			if fields := strings.Fields(facts); len(fields) > hashField {
				blobs = append(blobs, Blob{filepath.Join(root, name), fields[hashField]})
			}
		}
		return blobs, err
	}
	committed, _ = list(2, "ls-tree", "-r", "-z", "HEAD") // there may be no commit yet
	staged, err = list(1, "ls-files", "--stage", "-z")
	return staged, committed, err
}

// Ignored returns a test for the absolute paths in the workspace's repository that
// git ignores now. A tracked file is never among them. If git cannot tell, none is.
func Ignored(ctx context.Context, dirs paths.Dirs) func(path string) bool {
	ignored := map[string]bool{}
	if root := Root(dirs.Workspace); root != "" {
		list, _ := splitNames(Output(ctx, dirs, root, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"))
		for _, name := range list {
			ignored[filepath.Join(root, name)] = true
		}
	}
	return func(path string) bool {
		for !ignored[path] && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
		return ignored[path]
	}
}

// splitNames splits the output of a command that was run with -z, and passes its error
// on.
func splitNames(out []byte, err error) ([]string, error) {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}
