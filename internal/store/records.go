package store

import (
	"context"
	"database/sql"
)

// Record counts the passed examples, the runs and the failures of one version of a
// plugin in a workspace.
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
