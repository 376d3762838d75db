package trust

import (
	"net/netip"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
)

// limitGuest refuses what only the owner may allow. A guest's yes covers edits,
// sandboxed commands and public hosts, and is never saved.
func (j *judgement) limitGuest() {
	j.noAlways = true
	for _, c := range j.concerns {
		if c.level > change && (c.remedy.Kind != rule.Net || !isPublicName(c.remedy.Pattern)) {
			j.refuse("%w: only the owner can allow this: the call %s", ErrRefused, c.reason)
		}
	}
	if j.grant.Unsandboxed {
		j.refuse("%w: only the owner can run a command outside the sandbox", ErrRefused)
	}
}

// isPublicName reports whether host is a name that is not the machine's own.
// Where such a name leads to a private address, the connection is refused later.
func isPublicName(host string) bool {
	host = hostName(host)
	_, err := netip.ParseAddr(host)
	return err != nil && strings.Contains(host, ".") && !strings.HasSuffix(host, ".localhost")
}
