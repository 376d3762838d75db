// Package recall remembers how each turn was done, and finds the earlier turn
// that a prompt resembles. It compares words, locally: see score.go.
package recall

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/store"
)

// The core tools whose calls can be kept as plugins.
const (
	Command = "run_shell_command"
	Program = "run_go"
)

// Record stores a turn that has ended.
func Record(db *store.Store, job store.Job) error {
	// A prompt that was cut cannot be the template of a routine.
	job.Teaches = job.Teaches && len(job.Prompt) <= limits.RecallPromptBytes
	job.Prompt = clip(job.Prompt, limits.RecallPromptBytes)
	return db.AddJob(job, read(job.Prompt).indexKeys())
}

// Find returns the principal's earlier turn that prompt resembles most, among
// those that are still of use.
func Find(ctx context.Context, db *store.Store, principal, prompt string, usable func(store.Job) bool) (best store.Job, found bool, err error) {
	now := read(prompt)
	if len(now.keys) == 0 {
		return best, false, nil
	}
	jobs, err := db.JobsWith(ctx, principal, now.indexKeys())
	top := threshold
	for _, job := range jobs {
		earlier := read(job.Prompt)
		s := score(now, earlier)
		if s > threshold && slices.Equal(now.words, earlier.words) {
			s = math.Inf(1) // of several likely turns, the newest in the very same words wins
		}
		if s > top && usable(job) {
			best, found, top = job, true, s
		}
	}
	// The job may have been done in a better way since, with a plugin.
	for _, job := range jobs {
		if found && job.ID > best.ID && job.Family == best.Family && job.Plugin.Tool != "" && best.Plugin.Tool == "" && usable(job) {
			return job, true, err
		}
	}
	return best, found, err
}

const handlePrefix = "call-"

// Handle names the call of a job, for forge_plugin's from.
func Handle(job store.Job) string { return handlePrefix + strconv.FormatInt(job.ID, 10) }

// ParseHandle is the reverse of [Handle]. It returns 0 for any other text.
func ParseHandle(handle string) int64 {
	digits, ok := strings.CutPrefix(strings.ToLower(strings.TrimSpace(handle)), handlePrefix)
	if id, err := strconv.ParseInt(digits, 10, 64); ok && err == nil {
		return id
	}
	return 0
}
