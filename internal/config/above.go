package config

import (
	"path/filepath"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/trust"
)

// approvals are those that count for the files of one of [paths.Dirs.Projects].
type approvals struct {
	workspace *trust.Store
	// above and from are set for a folder above the workspace: its own store,
	// and the way to it, such as "../..".
	above *trust.Store
	from  string
}

func approvalsFor(folder paths.Dirs, opts Options) *approvals {
	a := &approvals{workspace: opts.Trust}
	if folder.Workspace != opts.Dirs.Workspace {
		a.above = trust.NewStore(folder.TrustFile(), folder.Workspace, true) // the workspace's trust is what counts
		a.from, _ = filepath.Rel(opts.Dirs.Workspace, folder.Workspace)      // both are absolute
	}
	return a
}

// offered keeps an item from above apart from the workspace's own of that name.
func (a *approvals) offered(item trust.Item) trust.Item {
	item.Name += a.label()
	return item
}

func (a *approvals) label() string {
	if a.above == nil {
		return ""
	}
	return " (from " + a.from + "/)"
}

// approved takes an approval that was given in the item's own folder, or in the workspace.
func (a *approvals) approved(item trust.Item) bool {
	return a.workspace.Approved(a.offered(item)) || a.above != nil && a.workspace.Trusted() && a.above.Approved(item)
}

// addRule rewrites the glob of a rule from above, so that it names the same
// paths from the workspace.
func (l layer) addRule(effect string, r rule.Rule, origin string) {
	if l.store != nil && l.store.above != nil && (r.Kind == rule.Read || r.Kind == rule.Write) {
		if r.Pattern == "**" { // in this very form it also decides about plugins
			l.c.Rules = append(l.c.Rules, trust.Rule{Effect: effect, Text: r.String(), Origin: origin})
		}
		if effect != "allow" {
			r.Pattern = paths.Anywhere(r.Pattern)
		}
		if !paths.IsRooted(r.Pattern) {
			r.Pattern = l.store.from + "/" + strings.TrimPrefix(r.Pattern, "./")
		}
	}
	l.c.Rules = append(l.c.Rules, trust.Rule{Effect: effect, Text: r.String(), Origin: origin})
}
