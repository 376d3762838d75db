package trust

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/git"
)

// originOf returns, for a folder in one of mentask's worktrees, the same folder
// in the main checkout. For any other it returns "".
func originOf(workspace string) string {
	root := git.Root(workspace)
	if main := git.MainCheckout(root); main != "" {
		return filepath.Join(main, strings.TrimPrefix(workspace, root))
	}
	return ""
}

// inherit gives a worktree's folder the trust, the approvals and the saved rules
// of its origin, beside its own. Such a ledger is for reading, and is never saved.
func (l ledger) inherit(workspace, origin string) {
	own := l.Folders[workspace]
	if origin == "" || l.Folders == nil || own.State == revoked {
		return
	}
	if l.trusts(origin) {
		own.State = trusted
	}
	approved := map[string]string{}
	maps.Copy(approved, l.Folders[origin].Approved)
	maps.Copy(approved, own.Approved)
	l.Folders[workspace] = folder{State: own.State, Approved: approved, Rules: slices.Concat(l.Folders[origin].Rules, own.Rules)}
}
