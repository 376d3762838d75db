package orchestrator

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/mentask-go/mentask/llm"
)

// SetStore moves the conversation to another store, between turns. The current
// context is copied there under the same ID, and later steps go there alone. The
// old store keeps what it has, and stays in use if the copy fails. With nil, no
// more is kept.
func (c *Conversation) SetStore(ctx context.Context, to Store) error {
	if !c.busy.CompareAndSwap(false, true) {
		return errBusy
	}
	defer c.busy.Store(false)
	if to != nil && c.log.opened() {
		missing := slices.Concat([]llm.Message{c.log.system}, c.log.messages)
		// If the store holds the start of this context, only the rest is added.
		// Otherwise the whole context is, which is safe whatever it holds: Load starts
		// at the last system message.
		stored, _ := to.Load(ctx, c.id)
		if held := pairResults(stored); len(held) == len(stored) && len(held) <= len(missing) && reflect.DeepEqual(held, missing[:len(held)]) {
			missing = missing[len(held):]
		}
		if len(missing) > 0 {
			if err := to.Append(ctx, c.id, missing...); err != nil {
				return fmt.Errorf("copy the conversation to the new store: %w", err)
			}
		}
	}
	c.opts.Store = to
	return nil
}
