package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/mentask-go/mentask/llm"
)

// Group is what usage is summed by: "day", "model" or "workspace". The empty Group sums
// by all three together.
type Group string

// Totals is the usage of some requests.
type Totals struct {
	// Key is the day, model or workspace that the requests share. It is also in
	// the field of that name.
	Key       string `json:"-"`
	Day       string `json:"day,omitempty"`
	Model     string `json:"model,omitempty"`
	Workspace string `json:"workspace,omitempty"`

	Requests int   `json:"requests"`
	Input    int64 `json:"input_tokens"`
	Cached   int64 `json:"cached_tokens"`
	Output   int64 `json:"output_tokens"`
	// Cost is that of the requests with a known price, and nil if none has one.
	Cost *float64 `json:"cost_usd"`
	// Unpriced counts the requests that Cost leaves out.
	Unpriced int `json:"unpriced_requests"`
}

// RecordUsage keeps the usage of one request.
func (s *Store) RecordUsage(_ context.Context, conversation, model string, u llm.Usage) error {
	now := s.now()
	return s.write(func(c *conn) error {
		return c.exec(`INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, now.UnixMicro(), now.Format(time.DateOnly),
			conversation, s.opts.Workspace, model, u.Input, u.Cached, u.Output, u.Cost)
	})
}

const totalsColumns = `count(*), coalesce(sum(input), 0), coalesce(sum(cached), 0), coalesce(sum(output), 0), sum(cost), count(*) - count(cost)`

func scanTotals(r *sql.Rows) (t Totals, err error) {
	err = r.Scan(&t.Day, &t.Model, &t.Workspace, &t.Requests, &t.Input, &t.Cached, &t.Output, &t.Cost, &t.Unpriced)
	t.Key = cmp.Or(t.Day, t.Model, t.Workspace)
	return t, err
}

// Usage sums the requests made since a time, in the order of their keys.
func (s *Store) Usage(ctx context.Context, by Group, since time.Time) ([]Totals, error) {
	return collect(ctx, s, scanTotals, `
		SELECT iif(?1 IN ('', 'day'), day, ''), iif(?1 IN ('', 'model'), model, ''), iif(?1 IN ('', 'workspace'), workspace, ''), `+totalsColumns+`
		FROM usage WHERE time >= ?2 GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`, string(by), since.UnixMicro())
}

// ConversationUsage sums the requests of one conversation.
func (s *Store) ConversationUsage(ctx context.Context, conversation string) (Totals, error) {
	rows, err := collect(ctx, s, scanTotals, `SELECT '', '', '', `+totalsColumns+` FROM usage WHERE conversation = ?1`, conversation)
	if err != nil {
		return Totals{}, err
	}
	return rows[0], nil
}
