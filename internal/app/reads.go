package app

import (
	"cmp"
	"context"

	"github.com/mentask-go/mentask/internal/store"
)

// readsKey holds, in a conversation's stored state, which files it has read.
const readsKey = "reads"

// reader names whose reads a record holds. The calls that the user types belong
// to no conversation, and share one record in each workspace.
func (w *Workspace) reader(conversation string) string {
	return cmp.Or(conversation, "user:"+w.dirs.Workspace)
}

// recallReads lets a conversation overwrite what it read in an earlier process.
func (w *Workspace) recallReads(ctx context.Context, from *store.Store, conversation string) {
	record, _ := from.State(ctx, w.reader(conversation), readsKey) // without it, files count as unread
	w.files.Recall(conversation, record)
}

// saveReads runs when a turn is over, so that no step waits for it.
func (w *Workspace) saveReads(ctx context.Context, conversation string) {
	ctx, reader := context.WithoutCancel(ctx), w.reader(conversation)
	stored, _ := w.store.State(ctx, reader, readsKey)
	if record := w.files.Record(conversation); record != stored {
		_ = w.store.SetState(ctx, reader, readsKey, record) // at worst a file must be read again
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
