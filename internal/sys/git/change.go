package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Base returns the merge base of HEAD and ref. With no ref it returns HEAD or, before
// the first commit, the empty tree.
func Base(ctx context.Context, dirs paths.Dirs, root, ref string) (string, error) {
	if ref == "" {
		if head, err := runDirect(ctx, dirs, root, "rev-parse", "--verify", "--quiet", "HEAD"); err == nil {
			return head, nil
		}
		return runDirect(ctx, dirs, root, "hash-object", "-t", "tree", "--no-filters", os.DevNull)
	}
	base, err := runDirect(ctx, dirs, root, "merge-base", "--end-of-options", ref, "HEAD")
	if err != nil {
		return "", fmt.Errorf("%q is no branch, tag or commit that shares history with HEAD", ref)
	}
	return base, nil
}

// ChangedSince lists the files that differ from the commit base, and those that
// git neither tracks nor ignores. The names are relative to root.
func ChangedSince(ctx context.Context, dirs paths.Dirs, root, base string) (changed, untracked []string, err error) {
	if changed, err = splitNames(Output(ctx, dirs, root, "diff", "--name-only", "--no-renames", "-z", base, "--")); err != nil {
		return nil, nil, err
	}
	untracked, err = splitNames(Output(ctx, dirs, root, "ls-files", "--others", "--exclude-standard", "-z"))
	return changed, untracked, err
}

// Change is a file whose present content no commit holds.
type Change struct {
	// Path is absolute. For a nested repository it is that folder.
	Path      string
	Untracked bool
}

// Uncommitted lists the changes in the repository at root. Ignored files are
// not among them, nor deleted ones, which hold nothing to lose.
func Uncommitted(ctx context.Context, dirs paths.Dirs, root string) ([]Change, error) {
	out, err := Output(ctx, dirs, root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	var changes []Change
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if len(entry) > 3 && entry[:2] != " D" && entry[:2] != "D " {
			changes = append(changes, Change{filepath.Join(root, entry[3:]), entry[:2] == "??"})
		}
	}
	return changes, err
}
