package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Files lists the absolute paths that "git ls-files" prints in dir for the given arguments.
func Files(ctx context.Context, dirs paths.Dirs, dir string, args ...string) ([]string, error) {
	root := Root(dir)
	out, err := Output(ctx, dirs, root, append([]string{"-C", dir, "ls-files", "-z", "--full-name"}, args...)...)
	var files []string
	for name := range strings.SplitSeq(string(out), "\x00") {
		if name != "" {
			files = append(files, filepath.Join(root, name))
		}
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

// UserAttributes returns the content of the user's own attributes file, if there is one.
func UserAttributes(ctx context.Context, dirs paths.Dirs) []byte {
	ctx, cancel := context.WithTimeout(ctx, limits.GitTimeout)
	defer cancel()
	standard := filepath.Join(filepath.Dir(dirs.Config), "git", "attributes")
	name, _ := run(ctx, "/", userEnv(dirs), "config", "--path", "--default", standard, "--get", "core.attributesFile") // then no file is read
	data, _ := os.ReadFile(strings.TrimSpace(string(name)))                                                            // most users have none
	return data
}
