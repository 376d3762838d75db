package store

import (
	"context"
	"database/sql"
)

// Record is how one version of a plugin has done in a workspace.
type Record struct {
	Version                  string
	Examples, Runs, Failures int
}

// AddRecord adds to a plugin's record, which starts afresh with another version.
func (s *Store) AddRecord(plugin string, r Record) error {
	return s.write(func(c *conn) error {
		return c.exec(`INSERT INTO plugin_records VALUES (?1, ?2, 0, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET version = ?3,
			examples = iif(version = ?3, max(examples, ?4), ?4), runs = iif(version = ?3, runs, 0) + ?5, failures = iif(version = ?3, failures, 0) + ?6`,
			s.opts.Workspace, plugin, r.Version, r.Examples, r.Runs, r.Failures)
	})
}

// Record returns a plugin's record, which is zero if it has none.
func (s *Store) Record(ctx context.Context, plugin string) (r Record, err error) {
	err = s.read(ctx, func(c *conn) error {
		return c.each(func(row *sql.Rows) error { return row.Scan(&r.Version, &r.Examples, &r.Runs, &r.Failures) },
			`SELECT version, examples, runs, failures FROM plugin_records WHERE workspace = ? AND plugin = ?`, s.opts.Workspace, plugin)
	})
	return r, err
}

// AddForgingCost counts tokens that went into making a plugin, or into trying to.
func (s *Store) AddForgingCost(plugin string, tokens int) error {
	return s.write(func(c *conn) error {
		return c.exec(`INSERT INTO plugin_records VALUES (?1, ?2, ?3, '', 0, 0, 0) ON CONFLICT DO UPDATE SET made = made + ?3`, s.opts.Workspace, plugin, tokens)
	})
}

// Saving sets what a plugin has cost against what its job costs without it. All
// figures are tokens.
type Saving struct {
	Plugin string `json:"name"`
	// Made is the cost of the requests that forged it.
	Made int `json:"made_tokens"`
	// Turns called it, and together cost Spent.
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
