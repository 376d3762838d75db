package app

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/trust"
)

// isSecret goes by the settings of the last refresh, since a search asks for every file.
func (w *Workspace) isSecret(path string) bool { return w.settings.secrets.Load().Match(path) }

// denied reports whether a rule refuses every call of a tool.
func (w *Workspace) denied(tool string) bool { return matchesAny(w.config().Denied(rule.Tool), tool) }

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return rule.Rule{Kind: rule.Tool, Pattern: pattern}.Match(name) })
}

// needsApprovalToRead reports whether reading a path would be refused or asked about, even
// inside the workspace.
func (w *Workspace) needsApprovalToRead(path string) bool {
	return w.isSecret(path) || slices.ContainsFunc(w.config().Rules, func(r trust.Rule) bool {
		parsed, err := rule.Parse(r.Text)
		return err == nil && r.Effect == "ask" && parsed.Kind == rule.Read && w.dirs.Covers(parsed.Pattern, path)
	})
}

// readAllowed reports whether an allow rule lets a path be read unasked.
func (w *Workspace) readAllowed(path string) bool {
	return slices.ContainsFunc(w.Rules(), func(r trust.Rule) bool {
		parsed, err := rule.Parse(r.Text)
		return err == nil && r.Effect == "allow" && parsed.Kind == rule.Read && w.dirs.MatchGlob(w.dirs.RealGlob(parsed.Pattern), path)
	})
}

// hiddenFromSearch reports whether a search that starts above a path must leave it out.
func (w *Workspace) hiddenFromSearch(path string) bool {
	return w.isSecret(path) || strings.EqualFold(path, w.dirs.Output())
}

// hiddenFromGit says what git's diffs leave out for a caller. Full mode may read
// secret files, but deny rules hold there too.
func (w *Workspace) hiddenFromGit(callerID string) (secrets bool, denied []string) {
	from, err := w.sessions.find(callerID)
	return err != nil || from.session.Mode() != trust.Full, w.config().Denied(rule.Read)
}

// allowsPrivate takes a net(…) rule as consent only where it names the address
// itself: a name that the user allowed may later come to mean a private one.
func (w *Workspace) allowsPrivate(host string) bool {
	cfg := w.config()
	if matchesAny(cfg.PrivateHosts, host) {
		return true
	}
	if _, err := netip.ParseAddr(host); err != nil && host != "localhost" {
		return false
	}
	return slices.ContainsFunc(cfg.Rules, func(r trust.Rule) bool {
		return r.Effect == "allow" && r.Text == rule.Exactly(rule.Net, host).String()
	})
}
