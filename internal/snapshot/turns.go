package snapshot

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ChangedTurn is a finished turn whose changes have not been undone.
type ChangedTurn struct {
	// ID names it for [History.TurnDiff].
	ID string `json:"id"`
	Label
	Paths []string `json:"paths"`
}

func (r *record) id() string { return strings.TrimSuffix(filepath.Base(r.dir), turnSuffix) }

// ChangedTurns lists a conversation's turns that changed files, the latest first.
func (h *History) ChangedTurns(conversation string) (turns []ChangedTurn, err error) {
	err = h.withTurns(ofConversation(conversation, time.Time{}), func(records []*record) error {
		for _, r := range slices.Backward(records) {
			turn := ChangedTurn{ID: r.id(), Label: r.Turns[0]}
			for _, c := range r.Changes {
				if !c.Left && (c.Before.hasContent() || c.After.hasContent()) {
					turn.Paths = append(turn.Paths, h.show(c.Path))
				}
			}
			// A record has a path more than once if someone else changed it in between.
			if turn.Paths = slices.Compact(turn.Paths); len(turn.Paths) > 0 {
				turns = append(turns, turn)
			}
		}
		return nil
	})
	return turns, err
}

// TurnDiff is [History.Diff] for one of the conversation's turns.
func (h *History) TurnDiff(conversation, id string) (string, error) {
	return h.diff(func(dirs []string) ([]*record, error) {
		records, err := ofConversation(conversation, time.Time{})(dirs)
		return slices.DeleteFunc(records, func(r *record) bool { return r.id() != id }), err
	}, nil)
}
