package app

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/snapshot"
	"github.com/mentask-go/mentask/llm"
)

// turnsKey names, in a conversation's stored state, the start times of its turns that
// were not rewound.
const turnsKey = "turns"

// observeTurnStart records the start of a turn once its prompt has been accepted.
func (s *Session) observeTurnStart(conversation string, e event.Event) {
	if e.Type == event.Level && e.Parent == "" {
		s.recordTurnStart(conversation)
	}
}

func (s *Session) recordTurnStart(conversation string) {
	ctx := context.Background()
	starts := append(s.turnStarts(ctx, conversation), s.turnStarted.Load())
	s.setTurnStarts(ctx, conversation, starts[max(0, len(starts)-limits.RewindTurns):])
}

func (w *Workspace) turnStarts(ctx context.Context, conversation string) (starts []int64) {
	stored, _ := w.store.State(ctx, conversation, turnsKey)
	_ = json.Unmarshal([]byte(stored), &starts) // with none, RewindFiles says so
	return starts
}

func (w *Workspace) setTurnStarts(ctx context.Context, conversation string, starts []int64) {
	data, _ := json.Marshal(starts) // numbers always encode
	_ = w.store.SetState(ctx, conversation, turnsKey, string(data))
}

// RewindFiles plans to take back the file changes of the current conversation's
// last n turns. To take back the turns too, call it before [Session.Rewind].
func (s *Session) RewindFiles(ctx context.Context, n int) (*snapshot.Plan, error) {
	id := s.ID()
	starts := s.turnStarts(ctx, id)
	if n < 1 || n > len(starts) {
		return nil, fmt.Errorf("cannot take back the files of %d turns: %d are on record", n, len(starts))
	}
	return s.undo.Rewind(id, time.UnixMicro(starts[len(starts)-n]))
}

// Rewind takes back the last n turns of the current conversation, but not their
// changes to files, and returns the prompt of the earliest.
func (s *Session) Rewind(ctx context.Context, n int) (llm.Message, error) {
	return s.Conversation().Rewind(ctx, n)
}

// rewound forgets the turns that were taken back, and what they read.
func (w *Workspace) rewound(ctx context.Context, conversation string, turns int) {
	starts := w.turnStarts(ctx, conversation)
	kept := max(0, len(starts)-turns)
	if kept < len(starts) {
		_ = w.store.SetJobsGood(conversation, time.UnixMicro(starts[kept]), time.Now(), false) // the rewind has just written to the store
	}
	w.setTurnStarts(ctx, conversation, starts[:kept])
	w.forgetReads(ctx, conversation)
}
