package store

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

// ToolCount says how a tool has been used in a workspace.
type ToolCount struct {
	Calls, Failures int
	// Time is that of all the calls together.
	Time     time.Duration
	LastUsed time.Time
}

// pendingCounts are those not written yet.
type pendingCounts struct {
	flushing sync.Mutex // held until what was taken is written, so a reader sees it

	mu    sync.Mutex
	tools map[string]ToolCount
	timer *time.Timer
}

// CountCall counts a call of a tool. It only touches memory; the counts are
// written a little later, and at [Store.Close].
func (s *Store) CountCall(tool string, failed bool, took time.Duration) {
	p := &s.counts
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tools == nil {
		p.tools = map[string]ToolCount{}
		// Whatever makes this fail is reported by the next Append.
		p.timer = time.AfterFunc(limits.StoreFlush, func() { _ = s.flushCounts() })
	}
	n := p.tools[tool]
	n.Calls, n.Time, n.LastUsed = n.Calls+1, n.Time+took, s.now()
	if failed {
		n.Failures++
	}
	p.tools[tool] = n
}

func (s *Store) flushCounts() error {
	p := &s.counts
	p.flushing.Lock()
	defer p.flushing.Unlock()
	p.mu.Lock()
	tools, timer := p.tools, p.timer
	p.tools, p.timer = nil, nil
	p.mu.Unlock()
	if tools == nil {
		return nil
	}
	timer.Stop()
	return s.write(func(c *conn) error {
		for name, n := range tools {
			if err := c.exec(`INSERT INTO tool_counts VALUES (?1, ?2, ?3, ?4, ?5, ?6)
				ON CONFLICT DO UPDATE SET calls = calls + ?3, failures = failures + ?4, micros = micros + ?5, last_used = max(last_used, ?6)`,
				s.opts.Workspace, name, n.Calls, n.Failures, n.Time.Microseconds(), n.LastUsed.UnixMicro()); err != nil {
				return err
			}
		}
		return nil
	})
}

// ForgetCounts deletes the count called name and those whose names start with
// prefix, in the store's workspace or everywhere. The prefix must not be empty.
func (s *Store) ForgetCounts(name, prefix string, everywhere bool) error {
	if err := s.flushCounts(); err != nil {
		return err
	}
	return s.write(func(c *conn) error {
		return c.exec(`DELETE FROM tool_counts WHERE (? OR workspace = ?) AND (tool = ? OR instr(tool, ?) = 1)`,
			everywhere, s.opts.Workspace, name, prefix)
	})
}

// ToolCounts returns the counts of the store's workspace, by tool.
func (s *Store) ToolCounts(ctx context.Context) (map[string]ToolCount, error) {
	if err := s.flushCounts(); err != nil {
		return nil, err
	}
	counts := map[string]ToolCount{}
	err := s.read(ctx, func(c *conn) error {
		return c.each(func(r *sql.Rows) error {
			var name string
			var n ToolCount
			var micros, last int64
			err := r.Scan(&name, &n.Calls, &n.Failures, &micros, &last)
			n.Time, n.LastUsed = time.Duration(micros)*time.Microsecond, time.UnixMicro(last)
			counts[name] = n
			return err
		}, `SELECT tool, calls, failures, micros, last_used FROM tool_counts WHERE workspace = ?`, s.opts.Workspace)
	})
	return counts, err
}
