package store

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"
)

// errBadRow is damage inside a value, which SQLite does not detect.
var errBadRow = errors.New("a stored message is damaged")

func isDamage(err error) bool {
	code := errorCode(err)
	return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || errors.Is(err, errBadRow)
}

// setAside gives a damaged database another name, and starts a new one with
// whatever can still be read.
func (s *Store) setAside() error {
	return s.withSetupLock(func() error {
		if s.replaced() {
			return s.connect() // another agent was quicker
		}
		// The file moves before it is closed, or closing would merge the log into it.
		aside, err := moveAside(s.opts.Path, s.now().Format("20060102-150405"))
		if err != nil {
			return fmt.Errorf("the database is damaged, and moving it aside failed: %w", err)
		}
		if err := s.connect(); err != nil {
			return err
		}
		outcome := "Nothing could be read from it, so the history starts empty."
		if kept, err := salvage(s.conn, aside); err != nil {
			outcome = fmt.Sprintf("Copying from it failed (%v), so the history starts empty.", err)
		} else if kept > 0 {
			outcome = fmt.Sprintf("What could be read was copied to a new one (conversations: %d); some messages may be missing.", kept)
		}
		if s.opts.Notify != nil {
			s.opts.Notify(fmt.Sprintf("The conversation database was damaged and has been set aside as %s. %s", aside, outcome))
		}
		return nil
	})
}

func moveAside(path, stamp string) (string, error) {
	aside := path + ".damaged-" + stamp
	for n := 2; ; n++ {
		if _, err := os.Lstat(aside); err != nil {
			break
		}
		aside = fmt.Sprintf("%s.damaged-%s-%d", path, stamp, n)
	}
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return "", err
		}
	}
	return aside, nil
}

// salvage copies the readable rows of the database at path, and returns the
// number of conversations. Search indexes are left to fill again.
func salvage(to *conn, path string) (kept int, err error) {
	from, err := dial(path, "mode=ro")
	if err != nil {
		return 0, err
	}
	defer from.close()
	// With this, SQLite reads a file that is shorter than its header says.
	if err := from.execScript(`PRAGMA writable_schema = ON`); err != nil {
		return 0, err
	}
	type table struct {
		name         string
		withoutRowID bool
	}
	var tables []table
	if err := to.each(func(r *sql.Rows) error {
		var t table
		err := r.Scan(&t.name, &t.withoutRowID)
		tables = append(tables, t)
		return err
	}, `SELECT name, wr FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'`); err != nil {
		return 0, err
	}
	err = to.transact(func() error {
		for _, t := range tables {
			copyTable := copyByRowID
			if t.withoutRowID {
				copyTable = copyFromBothEnds
			}
			if err := copyTable(to, from, t.name); err != nil {
				return err
			}
		}
		if err := repairMessages(to); err != nil {
			return err
		}
		return to.get(&kept, `SELECT count(*) FROM conversations`)
	})
	return kept, err
}

// copyByRowID copies a table's readable rows. At a damaged page it skips ahead, in
// growing strides, until rows can be read again.
func copyByRowID(to, from *conn, table string) error {
	var after int64
	var writeErr error
	for stride := int64(1); stride < 1<<40; stride += 1 + stride/8 {
		readErr := from.each(func(r *sql.Rows) error {
			values, err := scanRow(r)
			if err != nil {
				return err
			}
			after, _ = values[0].(int64) // a rowid is always an integer
			stride = 0
			writeErr = insertRow(to, table, values[1:])
			return writeErr
		}, fmt.Sprintf(`SELECT rowid, * FROM %q WHERE rowid > ? ORDER BY rowid`, table), after)
		if writeErr != nil || !isDamage(readErr) {
			break
		}
		after += max(stride, 1)
	}
	return writeErr
}

// copyFromBothEnds copies a table that has no rowid to skip ahead by. It reads
// from each end as far as the first damaged page.
func copyFromBothEnds(to, from *conn, table string) error {
	var writeErr error
	for _, order := range []string{"ASC", "DESC"} {
		readErr := from.each(func(r *sql.Rows) error {
			values, err := scanRow(r)
			if err != nil {
				return err
			}
			writeErr = insertRow(to, table, values)
			return writeErr
		}, fmt.Sprintf(`SELECT * FROM %q ORDER BY 1 %s`, table, order))
		if writeErr != nil || !isDamage(readErr) {
			break
		}
	}
	return writeErr
}

func scanRow(r *sql.Rows) ([]any, error) {
	columns, _ := r.Columns() // fails only once the rows are closed
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	return values, r.Scan(targets...)
}

func insertRow(c *conn, table string, values []any) error {
	return c.exec(fmt.Sprintf(`INSERT OR IGNORE INTO %q VALUES (?%s)`, table, strings.Repeat(", ?", len(values)-1)), values...)
}

// repairMessages drops the messages that no longer decode, and makes a new conversation
// row for those whose own was lost.
func repairMessages(c *conn) error {
	var bad []int64
	err := c.each(func(r *sql.Rows) error {
		var id int64
		var body sql.RawBytes
		if err := r.Scan(&id, &body); err != nil {
			return err
		}
		if _, err := decode(body); err != nil {
			bad = append(bad, id)
		}
		return nil
	}, `SELECT id, CAST(body AS BLOB) FROM messages`)
	for _, id := range bad {
		err = errors.Join(err, c.exec(`DELETE FROM messages WHERE id = ?`, id))
	}
	return errors.Join(err, c.execScript(`
		INSERT OR IGNORE INTO conversations
			SELECT conversation, '', '(recovered)', '', '', 0, min(time), max(time) FROM messages GROUP BY conversation;
		UPDATE conversations SET messages = (
			SELECT count(*) FROM messages WHERE conversation = conversations.id AND role <> 'system' AND NOT carried)`))
}
