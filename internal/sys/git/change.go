package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// plain runs git on the real repository, for the commands that need its branches.
// Hooks and the file monitor are off, and only a checkout would run a filter.
func plain(ctx context.Context, dirs paths.Dirs, dir string, args ...string) (string, error) {
	env := append(userEnv(dirs),
		"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=core.hooksPath", "GIT_CONFIG_VALUE_0=/dev/null",
		"GIT_CONFIG_KEY_1=core.fsmonitor", "GIT_CONFIG_VALUE_1=false")
	out, err := run(ctx, dir, env, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Base returns the commit at which HEAD and ref part. With no ref that is HEAD
// or, before the first commit, the empty tree.
func Base(ctx context.Context, dirs paths.Dirs, root, ref string) (string, error) {
	if ref == "" {
		if head, err := plain(ctx, dirs, root, "rev-parse", "--verify", "--quiet", "HEAD"); err == nil {
			return head, nil
		}
		return plain(ctx, dirs, root, "hash-object", "-t", "tree", "--no-filters", os.DevNull)
	}
	base, err := plain(ctx, dirs, root, "merge-base", "--end-of-options", ref, "HEAD")
	if err != nil {
		return "", fmt.Errorf("%q is no branch, tag or commit that shares history with HEAD", ref)
	}
	return base, nil
}

// ChangedSince lists the files that differ from the commit base, and those that
// git neither tracks nor ignores. The names are relative to root.
func ChangedSince(ctx context.Context, dirs paths.Dirs, root, base string) (changed, untracked []string, err error) {
	if changed, err = names(Output(ctx, dirs, root, "diff", "--name-only", "--no-renames", "-z", base, "--")); err != nil {
		return nil, nil, err
	}
	untracked, err = names(Output(ctx, dirs, root, "ls-files", "--others", "--exclude-standard", "-z"))
	return changed, untracked, err
}

// Ignored returns a test for the absolute paths in the workspace's repository that
// git ignores now. A tracked file is never among them. If git cannot tell, none is.
func Ignored(ctx context.Context, dirs paths.Dirs) func(path string) bool {
	ignored := map[string]bool{}
	if root := Root(dirs.Workspace); root != "" {
		list, _ := names(Output(ctx, dirs, root, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"))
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

func names(out []byte, err error) ([]string, error) {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}
