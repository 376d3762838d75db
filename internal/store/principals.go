package store

import (
	"context"
	"time"
)

// conversationPrincipal is the SQL expression for the principal of the conversation c.
const conversationPrincipal = `coalesce((SELECT principal FROM conversation_principals WHERE conversation = c.id), 'owner')`

// PrincipalUsage sums a principal's requests in the store's workspace since a
// time, by day and model.
func (s *Store) PrincipalUsage(ctx context.Context, principal string, since time.Time) ([]Totals, error) {
	return collect(ctx, s, scanTotals, `
		SELECT day, model, '', `+totalsColumns+` FROM usage LEFT JOIN conversation_principals USING (conversation)
		WHERE workspace = ? AND coalesce(principal, 'owner') = ? AND time >= ? GROUP BY 1, 2 ORDER BY 1, 2`,
		s.opts.Workspace, principal, since.UnixMicro())
}

// SetPrincipal records the principal of a new conversation. Without that, it belongs to
// the owner.
func (s *Store) SetPrincipal(_ context.Context, conversation, principal string) error {
	return s.write(func(c *conn) error {
		return c.exec(`INSERT INTO conversation_principals VALUES (?, ?)`, conversation, principal)
	})
}
