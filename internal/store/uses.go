package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

// Use is a turn that called a plugin, or did the plugin's job without it.
type Use struct {
	Started time.Time `json:"started"`
	// Tokens leaves out those spent on forging.
	Tokens int  `json:"tokens"`
	Used   bool `json:"used"`
}

// Uses returns the latest of the turns that a plugin's [Saving] is made from, the oldest first.
func (s *Store) Uses(ctx context.Context, plugin string) ([]Use, error) {
	return collect(ctx, s, func(r *sql.Rows) (u Use, err error) {
		var started int64
		err = r.Scan(&started, &u.Tokens, &u.Used)
		u.Started = time.UnixMicro(started)
		return u, err
	}, `WITH own AS MATERIALIZED (SELECT iif(family = 0, id, family) AS family, started, plugin, used, good, tokens FROM jobs WHERE workspace = ?1)
		SELECT * FROM (SELECT started, tokens, used <> '' FROM own
			WHERE used = ?2 OR used = '' AND good AND family IN (SELECT family FROM own WHERE ?2 IN (plugin, used))
			ORDER BY started DESC LIMIT ?3) ORDER BY started`, s.opts.Workspace, plugin, limits.PlottedTurns)
}
