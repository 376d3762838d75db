package trust

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/opening"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sandbox/proxy"
)

func (j *judgement) checkHost(host string) {
	j.forbidHost(host)
	if !j.checkPrivateHost(host) && !j.hostAllowed(host) && !j.toolAllowed(risky) {
		j.raise(concern{risky, "reaches " + host + " over the network", rule.Exactly(rule.Net, hostName(host))})
	}
}

func (j *judgement) forbidHost(host string) {
	j.forbid(rule.Net, host, func(r rule.Rule) bool { return matchHost(r, host) })
}

func (j *judgement) hostAllowed(host string) bool {
	return j.allowed(rule.Net, risky, func(r rule.Rule) bool { return matchHost(r, host) })
}

func matchHost(r rule.Rule, host string) bool {
	return matchFold(r, host) || matchFold(r, hostName(host))
}

// hostName drops a port, and the final dot with which a name still resolves.
func hostName(host string) string {
	if inner, _, ok := strings.Cut(host, "]"); ok {
		return strings.TrimPrefix(inner, "[")
	}
	if strings.Count(host, ":") == 1 {
		host, _, _ = strings.Cut(host, ":")
	}
	return strings.ToLower(strings.TrimRight(host, "."))
}

// checkPrivateHost judges a tool's HOST:PORT if it is localhost or a private address,
// and reports whether it is. It grants [Grant.Private] only for a rule or an answer that
// names that exact address.
func (j *judgement) checkPrivateHost(address string) bool {
	if t, err := proxy.ParseTarget(address); err != nil || !t.Private {
		return false
	}
	exact := rule.Exactly(rule.Net, address)
	if j.hostAllowed(address) || j.toolAllowed(risky) {
		j.grant.Private = j.allowed(rule.Net, risky, func(r rule.Rule) bool { return r == exact })
		return true
	}
	known := len(j.concerns)
	j.raise(concern{level: risky, reason: "reaches " + address + ", which is on this machine or its private network", remedy: exact})
	j.grant.Private = len(j.concerns) > known && !j.req.ByUser
	return true
}

// checkProxiedHost judges a connection through the sandbox's proxy. A private address
// needs a rule that names it, and the machine's loopback one that names the port.
func (j *judgement) checkProxiedHost(address string) {
	t, err := proxy.ParseTarget(address)
	if err != nil {
		j.refuse("%w: %w", ErrRefused, err)
		return
	}
	j.forbidHost(address)
	resolvedFrom := ""
	if hosts := j.req.Access.Hosts; len(hosts) > 0 && hostName(hosts[0]) != t.Host {
		resolvedFrom = ", the address of " + hostName(hosts[0])
	}
	switch {
	case t.Loopback:
		j.forbid(rule.Net, address, func(r rule.Rule) bool {
			return slices.ContainsFunc(opening.LoopbackSpellings(t.Port), func(text string) bool { return matchFold(r, text) })
		})
		exact := rule.Exactly(rule.Net, address)
		if t.Host == "localhost" || t.Host == "::1" {
			exact.Pattern = fmt.Sprint("127.0.0.1:", t.Port)
		}
		if !j.sandboxAllows(rule.Net, func(r rule.Rule) bool {
			return r == exact || opening.LocalPort(r.Pattern) == t.Port && opening.LocalPort(exact.Pattern) == t.Port
		}) {
			j.askToOpen(fmt.Sprintf("reaches %s on this machine%s", address, resolvedFrom), exact)
		}
	case t.Private:
		if !j.sandboxAllows(rule.Net, func(r rule.Rule) bool { return !strings.HasPrefix(r.Pattern, "*") && matchHost(r, address) }) {
			j.askToOpen(fmt.Sprintf("reaches %s on a private network%s", t.Host, resolvedFrom), rule.Exactly(rule.Net, t.Host))
		}
	case !j.sandboxAllows(rule.Net, func(r rule.Rule) bool { return matchHost(r, address) }):
		j.askToOpen("reaches "+t.Host+" over the network", rule.Exactly(rule.Net, t.Host))
	}
}
