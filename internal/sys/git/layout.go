package git

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Root returns the top folder of the repository that holds the absolute path,
// or "" if there is none.
func Root(path string) string { return paths.Repository(path) }

// Dir returns the folder that holds HEAD and the index of the checkout at root.
func Dir(root string) string {
	dotGit := filepath.Join(root, ".git")
	return cmp.Or(LinkedDir(dotGit), dotGit)
}

// Dirs returns [Dir], and the folder that holds the objects and settings of the
// repository at root. They differ for a linked worktree.
func Dirs(root string) (own, common string) {
	own = Dir(root)
	return own, cmp.Or(readPointer(filepath.Join(own, "commondir"), ""), own)
}

// LinkedDir returns the folder that the .git file of a linked worktree or a
// submodule names, or "" if dotGit is not such a file.
func LinkedDir(dotGit string) string { return readPointer(dotGit, "gitdir: ") }

// readPointer returns the path that follows prefix in one of git's pointer files,
// or "". Like git, it takes the path as bytes and drops only the line end.
func readPointer(file, prefix string) string {
	data, err := textfile.ReadBytes(file)
	path, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if err != nil || !ok {
		return ""
	}
	return paths.Real(filepath.Dir(file), path)
}

// Commit returns the hash of HEAD in the repository at root, or "" if there is no
// commit. It starts git only where the branch has no file of its own.
func Commit(ctx context.Context, dirs paths.Dirs, root string) string {
	own, common := Dirs(root)
	head, _ := textfile.Read(filepath.Join(own, "HEAD")) // if it cannot be read, git is asked below
	if ref, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: "); ok {
		head, _ = textfile.Read(filepath.Join(common, ref)) // if it cannot be read, git is asked below
	}
	if hash := strings.TrimSpace(string(head)); hash != "" && strings.Trim(hash, "0123456789abcdef") == "" {
		return hash
	}
	return query(ctx, dirs, root, "rev-parse", "--verify", "--quiet", "HEAD")
}
