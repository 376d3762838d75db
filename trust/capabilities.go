package trust

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
)

// checkCapabilities judges plugin code by what it declares.
func (j *judgement) checkCapabilities() {
	everything := func(r rule.Rule) bool { return r.Pattern == "*" || r.Pattern == "**" }
	// An "always" for a tool that takes source code would approve all future code.
	j.noAlways = j.req.Access.Source != "" && j.req.Access.Digest == "" && len(j.req.Access.Capabilities) > 0
	for _, capability := range j.req.Access.Capabilities {
		what := "the capability " + capability
		j.grant.ReadOnly = j.grant.ReadOnly && capability == "read"
		switch name, value, _ := strings.Cut(capability, "="); name {
		case "read":
			j.forbid(rule.Read, what, func(r rule.Rule) bool { return r.Pattern == "**" })
		case "tools": // each inner call is judged by itself
		case "store": // it holds only what the plugin put there
		case "model":
			j.raiseUnlessToolAllowed(change, "can send requests to the model")
		case "write":
			j.forbid(rule.Write, what, everything)
			j.checkUnenforceableDeny(rule.Write, "code that writes files")
			if !j.allowed(rule.Write, change, func(r rule.Rule) bool { return r.Pattern == "**" }) {
				j.raiseUnlessToolAllowed(change, "can write in the workspace")
			}
		case "exec":
			j.forbid(rule.Shell, what, everything)
			j.raiseUnlessToolAllowed(change, "can run programs")
			if err := j.sandboxError(false); err != nil {
				j.raiseUnlessToolAllowed(risky, "can run programs, and there is no sandbox: "+err.Error())
			}
		case "net":
			if value != "" {
				j.checkPluginHost(value)
				continue
			}
			j.forbid(rule.Net, what, everything)
			j.checkUnenforceableDeny(rule.Net, "code that uses the network")
			if !j.allowed(rule.Net, risky, everything) {
				j.raiseUnlessToolAllowed(risky, "can use the network")
			}
		case "env":
			j.raiseUnlessToolAllowed(risky, "can read the variable "+value)
		default:
			j.refuse("%w: there is no capability %q", ErrRefused, capability)
		}
	}
}

// checkPluginHost judges code that is limited to one host. With no port it can reach
// every port, so a rule that forbids any port of that host applies.
func (j *judgement) checkPluginHost(host string) {
	j.checkHost(host)
	if hostName(host) == host {
		j.forbid(rule.Net, host, func(r rule.Rule) bool {
			name := hostName(r.Pattern)
			return name != strings.ToLower(r.Pattern) && matchFold(rule.Rule{Kind: r.Kind, Pattern: name}, host)
		})
	}
}

// checkUnenforceableDeny treats code as risky if there is a deny rule of that kind that
// nothing would enforce on it.
func (j *judgement) checkUnenforceableDeny(kind rule.Kind, what string) {
	for _, r := range j.rules {
		if r.Kind == kind && r.effect == effectDeny && (kind != rule.Write || !j.isProtectedWhole(r.Pattern)) {
			j.raiseUnlessToolAllowed(risky, fmt.Sprintf("runs %s, which the rule %s cannot bind", what, r.cite()))
			return
		}
	}
}

// isProtectedWhole reports whether a glob covers exactly one existing protected file or
// folder, which the sandbox keeps read-only.
func (j *judgement) isProtectedWhole(glob string) bool {
	path, rest := j.dirs.SplitGlob(glob)
	return (rest == "" || rest == "**") && slices.Contains(j.protected(), path) && j.target(path).info != nil
}
