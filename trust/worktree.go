package trust

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/git"
)

// mainCheckoutFolder returns, for a folder in one of mentask's worktrees, the same folder
// in the main checkout. For any other it returns "".
func mainCheckoutFolder(workspace string) string {
	root := git.Root(workspace)
	if main := git.MainCheckout(root); main != "" {
		return filepath.Join(main, strings.TrimPrefix(workspace, root))
	}
	return ""
}

// inherit adds to a worktree's folder the trust, the approvals and the saved rules of
// origin, the same folder in the main checkout. The result must never be saved.
func (t trustFile) inherit(workspace, origin string) {
	own := t.Folders[workspace]
	if origin == "" || t.Folders == nil || own.State == revoked {
		return
	}
	if t.trusts(origin) {
		own.State = trusted
	}
	approved := map[string]string{}
	maps.Copy(approved, t.Folders[origin].Approved)
	maps.Copy(approved, own.Approved)
	t.Folders[workspace] = folder{State: own.State, Approved: approved, Rules: slices.Concat(t.Folders[origin].Rules, own.Rules)}
}
