package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"syscall"

	"modernc.org/sqlite"

	"github.com/mentask-go/mentask/internal/limits"
)

// conn is the one connection of a store, with its prepared statements. It is
// pinned and never interrupted: a pool would drop it, and with it an in-memory
// database.
type conn struct {
	db    *sql.DB
	raw   *sql.Conn
	stmts map[string]*sql.Stmt
}

func dial(path string, params ...string) (*conn, error) {
	name := ":memory:"
	if path != "" {
		name = (&url.URL{Path: path}).EscapedPath()
	}
	params = append(params, fmt.Sprintf("_pragma=busy_timeout(%d)", limits.StoreBusy.Milliseconds()))
	db, err := sql.Open("sqlite", "file:"+name+"?"+strings.Join(params, "&"))
	if err != nil {
		return nil, err
	}
	raw, err := db.Conn(context.Background())
	if err != nil {
		db.Close()
		return nil, err
	}
	return &conn{db: db, raw: raw, stmts: map[string]*sql.Stmt{}}, nil
}

func (c *conn) close() error {
	for _, stmt := range c.stmts {
		stmt.Close()
	}
	return errors.Join(c.raw.Close(), c.db.Close())
}

func (c *conn) prepare(query string) (*sql.Stmt, error) {
	if stmt := c.stmts[query]; stmt != nil {
		return stmt, nil
	}
	stmt, err := c.raw.PrepareContext(context.Background(), query)
	if err == nil {
		c.stmts[query] = stmt
	}
	return stmt, err
}

// execScript runs statements that are not worth keeping prepared.
func (c *conn) execScript(statements string) error {
	_, err := c.raw.ExecContext(context.Background(), statements)
	return err
}

func (c *conn) exec(query string, args ...any) error {
	stmt, err := c.prepare(query)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

// each calls f for every row of a query.
func (c *conn) each(f func(*sql.Rows) error, query string, args ...any) error {
	stmt, err := c.prepare(query)
	if err != nil {
		return err
	}
	rows, err := stmt.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := f(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// get scans a query's one value into dest, which it leaves alone if there is no row.
func (c *conn) get(dest any, query string, args ...any) error {
	return c.each(func(r *sql.Rows) error { return r.Scan(dest) }, query, args...)
}

// transact takes the write lock first: a transaction that began by reading
// would fail at once, without waiting, if another agent had written since.
func (c *conn) transact(f func() error) error {
	if err := c.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	err := f()
	if err == nil {
		err = c.exec("COMMIT")
	}
	if err != nil {
		_ = c.exec("ROLLBACK") // after some errors SQLite has rolled back already
	}
	return err
}

// collect returns the scanned rows of a query, never nil.
func collect[T any](ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	err := s.read(ctx, func(c *conn) error {
		all = []T{}
		return c.each(func(r *sql.Rows) error {
			v, err := scan(r)
			all = append(all, v)
			return errors.Join(err, ctx.Err())
		}, query, args...)
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// errorCode is the primary result code of an error from SQLite, or 0.
func errorCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

func isOutOfSpace(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// diskIsFull explains a plain I/O error, which is all that SQLite reports when
// it cannot make its log.
func diskIsFull(path string) bool {
	var disk syscall.Statfs_t
	return syscall.Statfs(path, &disk) == nil && disk.Bavail == 0
}
