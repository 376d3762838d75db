package app

import (
	"cmp"
	"context"

	"github.com/mentask-go/mentask/internal/store"
)

// readsKey names, in a conversation's stored state, the files that it has read.
const readsKey = "reads"

// stateOwner returns the id under which a conversation's state is stored. The calls
// that the user types belong to no conversation, and share one id in each workspace.
func (w *Workspace) stateOwner(conversation string) string {
	return cmp.Or(conversation, "user:"+w.dirs.Workspace)
}

// restoreReads lets a conversation overwrite what it read in an earlier process.
func (w *Workspace) restoreReads(ctx context.Context, from *store.Store, conversation string) {
	record, _ := from.State(ctx, w.stateOwner(conversation), readsKey) // without it, files count as unread
	w.files.Restore(conversation, record)
}

// saveReads runs when a turn is over, so that no step waits for it.
func (w *Workspace) saveReads(ctx context.Context, conversation string) {
	ctx, owner := context.WithoutCancel(ctx), w.stateOwner(conversation)
	stored, _ := w.store.State(ctx, owner, readsKey)
	if record := w.files.Record(conversation); record != stored {
		_ = w.store.SetState(ctx, owner, readsKey, record) // at worst a file must be read again
	}
}

// forgetReads is for when reads leave a conversation's context. The stored
// record goes at once, since the turn may never reach its end.
func (w *Workspace) forgetReads(ctx context.Context, conversation string) {
	if w.files.Record(conversation) == "" {
		return
	}
	w.files.Forget(conversation)
	if stored, _ := w.store.State(ctx, conversation, readsKey); stored != "" {
		_ = w.store.SetState(ctx, conversation, readsKey, "") // a failing store is reported when the step is saved
	}
}
