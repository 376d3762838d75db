package store

import "github.com/mentask-go/mentask/internal/limits"

// Recurs records an occurrence of a shape, which is a digest of a kind of work. It
// reports true once for each shape in a workspace: when the number of distinct
// occurrences reaches [limits.Recurrences].
func (s *Store) Recurs(shape, occurrence string) (recurs bool, err error) {
	workspace := s.opts.Workspace
	err = s.write(func(c *conn) error {
		var seen, suggested int
		if err := c.get(&suggested, `SELECT count(*) FROM shapes WHERE workspace = ? AND shape = ? AND occurrence = ''`, workspace, shape); err != nil || suggested > 0 {
			return err
		}
		const insert = `INSERT OR IGNORE INTO shapes VALUES (?, ?, ?)`
		if err := c.exec(insert, workspace, shape, occurrence); err != nil {
			return err
		}
		if err := c.get(&seen, `SELECT count(*) FROM shapes WHERE workspace = ? AND shape = ?`, workspace, shape); err != nil {
			return err
		}
		if recurs = seen >= limits.Recurrences; recurs {
			return c.exec(insert, workspace, shape, "")
		}
		return c.exec(`DELETE FROM shapes WHERE rowid IN (
			SELECT rowid FROM shapes WHERE workspace = ? AND occurrence <> '' ORDER BY rowid DESC LIMIT -1 OFFSET ?)`, workspace, limits.Shapes)
	})
	return recurs && err == nil, err
}
