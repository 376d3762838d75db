package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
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
	if err != nil || !ok || path == "" {
		return ""
	}
	return paths.Real(filepath.Dir(file), path)
}

// Commit returns the hash of HEAD in the repository at root, or "" if there is no commit.
func Commit(ctx context.Context, dirs paths.Dirs, root string) string {
	l, _ := readLayout(ctx, dirs, root) // what is not a repository has no commit
	return l.head
}

const sha1Digits, sha256Digits = 40, 64

// layout says where a repository's files are, and which commit is checked out.
type layout struct {
	// own and common are the results of [Dirs].
	own, common string
	// head is empty before the first commit.
	head   string
	sha256 bool
}

// readLayout starts git only if the repository's files do not tell, since a process
// takes a tenth of the time to the first request.
func readLayout(ctx context.Context, dirs paths.Dirs, root string) (l layout, err error) {
	var known bool
	l.own, l.common = Dirs(root)
	if l.head, known = readHead(l.own, l.common); known {
		l.sha256 = len(l.head) == sha256Digits
		return l, nil
	}
	ctx, cancel := context.WithTimeout(ctx, limits.GitTimeout)
	defer cancel()
	// rev-parse reads the settings but runs nothing that they name. Before the
	// first commit it fails, after printing the rest.
	out, err := run(ctx, root, userEnv(dirs), "rev-parse", "--show-object-format", "--absolute-git-dir", "--git-common-dir", "--verify", "--quiet", "HEAD")
	facts := strings.Split(string(out), "\n")
	if len(facts) < 4 {
		return layout{}, cmp.Or(err, fmt.Errorf("%s is not a git repository", root))
	}
	return layout{own: facts[1], common: paths.Real(root, facts[2]), head: facts[3], sha256: facts[0] == "sha256"}, nil
}

// readHead returns the hash of HEAD if HEAD or its branch's own file holds one, or ""
// if there is no commit yet. It reports false for a packed branch, and for a branch
// with no file in a repository that uses an extension, such as reftable.
func readHead(own, common string) (hash string, known bool) {
	head, _ := textfile.Read(filepath.Join(own, "HEAD")) // if it cannot be read, the hash is unknown
	if branch, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: "); ok && filepath.IsLocal(branch) {
		var err error
		if head, err = textfile.Read(filepath.Join(common, branch)); errors.Is(err, fs.ErrNotExist) {
			config, err := textfile.ReadBytes(filepath.Join(common, "config"))
			hasExtension := err != nil || bytes.Contains(bytes.ToLower(config), []byte("extensions"))
			return "", !hasExtension && !textfile.StampOf(filepath.Join(common, "packed-refs")).Exists()
		}
	}
	hash = strings.TrimSpace(string(head))
	return hash, (len(hash) == sha1Digits || len(hash) == sha256Digits) && strings.Trim(hash, "0123456789abcdef") == ""
}
