package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"hash/fnv"
	"maps"
	"slices"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

// Call is a tool's name with its arguments.
type Call struct {
	Tool  string
	Input json.RawMessage
}

// Equal reports whether two calls have the same tool and, byte for byte, the same input.
func (c Call) Equal(other Call) bool {
	return c.Tool == other.Tool && string(c.Input) == string(other.Input)
}

// Job records one turn, with the tool call that did its work.
type Job struct {
	ID                      int64
	Principal, Conversation string
	Started                 time.Time
	// Family groups the turns that did the same work. It is the ID of the first of them.
	Family int64
	Prompt string
	Call   Call
	// Plugin is the plugin call that does the same as Call: Call itself if that went to
	// a plugin, or else a call of the plugin that was made from it.
	Plugin Call
	// Used names the plugin that the turn called, even if that failed.
	Used string
	// Alone is set if the turn's other calls only read. Teaches is set if a routine may
	// be learnt from the turn.
	Alone, Teaches bool
	// Routine is the template of the routine that answered.
	Routine string
	// Good is set for a turn that completed and has not been undone.
	Good bool
	// Tokens is what the turn used, without the tokens spent on forging.
	Tokens int
}

const jobColumns = `id, principal, conversation, started, iif(family = 0, id, family), prompt, tool, input, plugin, plugin_input, used, alone, teaches, routine, good, tokens`

func (s *Store) jobs(ctx context.Context, clauses string, args ...any) ([]Job, error) {
	return collect(ctx, s, func(r *sql.Rows) (j Job, err error) {
		var started int64
		err = r.Scan(&j.ID, &j.Principal, &j.Conversation, &started, &j.Family, &j.Prompt, &j.Call.Tool, (*[]byte)(&j.Call.Input),
			&j.Plugin.Tool, (*[]byte)(&j.Plugin.Input), &j.Used, &j.Alone, &j.Teaches, &j.Routine, &j.Good, &j.Tokens)
		j.Started = time.UnixMicro(started)
		return j, err
	}, `SELECT `+jobColumns+` FROM jobs `+clauses, args...)
}

// AddJob records a turn that has just ended, and indexes it under terms.
func (s *Store) AddJob(j Job, terms []string) error {
	return s.write(func(c *conn) error {
		var id int64
		if err := c.get(&id, `INSERT INTO jobs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
			s.opts.Workspace, j.Principal, j.Conversation, j.Started.UnixMicro(), s.now().UnixMicro(), j.Family, s.scrub(j.Prompt),
			j.Call.Tool, s.scrub(string(j.Call.Input)), j.Plugin.Tool, s.scrub(string(j.Plugin.Input)),
			j.Used, j.Alone, j.Teaches, j.Routine, j.Good, j.Tokens); err != nil || !j.Good {
			return err
		}
		return c.exec(`INSERT OR IGNORE INTO job_terms SELECT value, ? FROM json_each(?)`, id, s.termKeys(j.Principal, terms))
	})
}

// termKeys returns the hashes under which job_terms stores the terms, as a JSON array.
func (s *Store) termKeys(principal string, terms []string) string {
	keys := make([]int64, len(terms))
	for i, term := range terms {
		h := fnv.New64a()
		_, _ = h.Write([]byte(s.opts.Workspace + "\x00" + principal + "\x00" + term)) // a hash never fails
		keys[i] = int64(h.Sum64() >> 1)
	}
	data, _ := json.Marshal(keys) // numbers always encode
	return string(data)
}

// JobsWith returns the principal's good turns in this workspace that share the
// most terms, rare ones counting for more. The newest comes first.
func (s *Store) JobsWith(ctx context.Context, principal string, terms []string) ([]Job, error) {
	postings, err := collect(ctx, s, func(r *sql.Rows) (ids []int64, err error) {
		var list sql.RawBytes
		if err := r.Scan(&list); err != nil {
			return nil, err
		}
		err = json.Unmarshal(list, &ids)
		return ids, err
	}, `SELECT (SELECT json_group_array(job) FROM (SELECT job FROM job_terms WHERE term = t.value ORDER BY job DESC LIMIT ?)) FROM json_each(?) t`,
		limits.RecallPostings, s.termKeys(principal, terms))
	votes := map[int64]int{}
	for _, ids := range postings {
		vote := 2*limits.RecallPostings - len(ids)
		if len(ids) == limits.RecallPostings {
			vote = 1 // the list was cut, and older turns that have the term get no vote for it
		}
		for _, id := range ids {
			votes[id] += vote
		}
	}
	if err != nil || len(votes) == 0 {
		return nil, err
	}
	ids := slices.SortedFunc(maps.Keys(votes), func(a, b int64) int { return cmp.Or(votes[b]-votes[a], cmp.Compare(b, a)) })
	list, _ := json.Marshal(ids[:min(len(ids), limits.RecallPostings)]) // numbers always encode
	found, err := s.jobs(ctx, `JOIN (SELECT key AS place, value AS wanted FROM json_each(?)) ON id = wanted
		WHERE good AND +workspace = ? AND principal = ? ORDER BY place LIMIT ?`, string(list), s.opts.Workspace, principal, limits.RecallCandidates)
	slices.SortFunc(found, func(a, b Job) int { return cmp.Compare(b.ID, a.ID) })
	return found, err
}

// Job returns one of the principal's good turns in this workspace.
func (s *Store) Job(ctx context.Context, principal string, id int64) (job Job, found bool, err error) {
	return s.firstJob(ctx, `WHERE id = ? AND good AND workspace = ? AND principal = ?`, id, s.opts.Workspace, principal)
}

// LastJob returns the latest good turn of a conversation.
func (s *Store) LastJob(ctx context.Context, conversation string) (job Job, found bool, err error) {
	return s.firstJob(ctx, `WHERE conversation = ? AND good ORDER BY id DESC LIMIT 1`, conversation)
}

func (s *Store) firstJob(ctx context.Context, clauses string, args ...any) (job Job, found bool, err error) {
	all, err := s.jobs(ctx, clauses, args...)
	if len(all) == 0 {
		return Job{}, false, err
	}
	return all[0], true, nil
}

// SetJobsPlugin records that a call was saved as a plugin: the turns that made the call get
// plugin as their [Job.Plugin].
func (s *Store) SetJobsPlugin(call, plugin Call) error {
	return s.write(func(c *conn) error {
		return c.exec(`UPDATE jobs SET plugin = ?, plugin_input = ? WHERE workspace = ? AND tool = ? AND input = ?`,
			plugin.Tool, s.scrub(string(plugin.Input)), s.opts.Workspace, call.Tool, string(call.Input))
	})
}

// SetJobsGood marks a conversation's turns that overlap a span of time as undone,
// or as done again.
func (s *Store) SetJobsGood(conversation string, from, to time.Time, good bool) error {
	return s.write(func(c *conn) error {
		// A turn that failed has no terms, and stays as it is.
		return c.exec(`UPDATE jobs SET good = ?1 WHERE conversation = ?2 AND ended >= ?3 AND started <= ?4
			AND (NOT ?1 OR id IN (SELECT job FROM job_terms))`, good, conversation, from.UnixMicro(), to.UnixMicro())
	})
}

// RoutineJobs returns the principal's latest turns that a routine for a plugin may be
// learnt from, the newest first.
func (s *Store) RoutineJobs(ctx context.Context, principal, plugin string) ([]Job, error) {
	return s.jobs(ctx, `WHERE workspace = ? AND plugin <> '' AND plugin = ? AND principal = ? AND good AND teaches ORDER BY id DESC LIMIT ?`,
		s.opts.Workspace, plugin, principal, limits.RoutineTurns)
}

// ForgetRoutineJobs stops the turns recorded so far from being used to propose a routine
// for a plugin.
func (s *Store) ForgetRoutineJobs(plugin string) error {
	return s.write(func(c *conn) error {
		return c.exec(`UPDATE jobs SET teaches = 0 WHERE workspace = ? AND plugin <> '' AND plugin = ?`, s.opts.Workspace, plugin)
	})
}

// RoutineRuns counts the turns that one routine of a plugin answered.
func (s *Store) RoutineRuns(ctx context.Context, plugin, template string) (runs int, err error) {
	err = s.read(ctx, func(c *conn) error {
		return c.get(&runs, `SELECT count(*) FROM jobs WHERE workspace = ? AND plugin <> '' AND plugin = ? AND routine = ?`, s.opts.Workspace, plugin, template)
	})
	return runs, err
}
