package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

// Saving compares what a plugin has cost with what its job costs without it. All costs
// are in tokens.
type Saving struct {
	Plugin string `json:"name"`
	// Made is the cost of the requests that forged it.
	Made int `json:"made_tokens"`
	// Turns is how many turns called it, and Spent is their total cost.
	Turns int `json:"turns"`
	Spent int `json:"spent_tokens"`
	// Without is the mean cost of the turns that did its job without it, and Saved
	// the gain after Made, which is negative for a loss. Both are nil if the job was
	// never done without it.
	Without *int `json:"tokens_without"`
	Saved   *int `json:"saved_tokens"`
}

// Savings lists the workspace's plugins that were forged or called, by name.
func (s *Store) Savings(ctx context.Context) ([]Saving, error) {
	return collect(ctx, s, func(r *sql.Rows) (v Saving, err error) {
		var succeeded int
		if err = r.Scan(&v.Plugin, &v.Made, &v.Turns, &succeeded, &v.Spent, &v.Without); v.Without != nil {
			v.Saved = new(succeeded**v.Without - v.Spent - v.Made)
		}
		return v, err
	}, `WITH own AS MATERIALIZED (SELECT iif(family = 0, id, family) AS family, plugin, used, good, tokens FROM jobs WHERE workspace = ?1)
		SELECT r.plugin, r.made, count(own.used), coalesce(sum(own.good), 0), coalesce(sum(own.tokens), 0),
			(SELECT CAST(avg(tokens) AS INTEGER) FROM own WHERE used = '' AND good
				AND family IN (SELECT family FROM own WHERE r.plugin IN (plugin, used)))
		FROM plugin_records r LEFT JOIN own ON own.used = r.plugin
		WHERE r.workspace = ?1 GROUP BY r.plugin ORDER BY r.plugin`, s.opts.Workspace)
}

// AddForgingCost counts tokens that went into making a plugin, or into trying to.
func (s *Store) AddForgingCost(plugin string, tokens int) error {
	return s.write(func(c *conn) error {
		return c.exec(`INSERT INTO plugin_records VALUES (?1, ?2, ?3, '', 0, 0, 0) ON CONFLICT DO UPDATE SET made = made + ?3`, s.opts.Workspace, plugin, tokens)
	})
}

// Use is a turn that called a plugin, or did the plugin's job without it.
type Use struct {
	Started time.Time `json:"started"`
	// Tokens is what the turn used, without the tokens spent on forging.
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
