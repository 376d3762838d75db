package store

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
)

// version is the schema that this build writes. Migration N is every file
// schema/00N_*.sql, in the order of their names; a released one never changes.
const version = 2

//go:embed schema/*.sql
var schema embed.FS

var errNewer = errors.New("it was written by a newer mentask")

func migrate(c *conn) error {
	var have int
	if err := c.get(&have, "PRAGMA user_version"); err != nil {
		return err
	}
	if have > version {
		return fmt.Errorf("%w (schema %d; this one knows %d) and was left untouched; upgrade, or use --no-save", errNewer, have, version)
	}
	if have == 0 {
		// An empty database has nothing to lose, so the first start skips the syncs.
		if err := c.execScript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL"); err != nil {
			return err
		}
	}
	for n := have + 1; n <= version; n++ {
		if err := c.transact(func() error { return applyMigration(c, n) }); err != nil {
			return err
		}
	}
	// With a log, NORMAL survives a kill whole, and a power cut undamaged.
	return c.execScript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
}

func applyMigration(c *conn, n int) error {
	names, err := fs.Glob(schema, fmt.Sprintf("schema/%03d_*.sql", n))
	if err != nil {
		return err
	}
	for _, name := range names {
		statements, err := schema.ReadFile(name)
		if err != nil {
			return err
		}
		if err := c.execScript(string(statements)); err != nil {
			return fmt.Errorf("migration %s: %w", name, err)
		}
	}
	return c.execScript(fmt.Sprintf("PRAGMA user_version = %d", n))
}
