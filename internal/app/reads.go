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
func (a *Agent) reader(conversation string) string {
	return cmp.Or(conversation, "user:"+a.Dirs.Workspace)
}

// recallReads lets a conversation overwrite what it read in an earlier process.
func (a *Agent) recallReads(ctx context.Context, from *store.Store, conversation string) {
	record, _ := from.State(ctx, a.reader(conversation), readsKey) // without it, files count as unread
	a.files.Recall(conversation, record)
}

// saveReads runs when a turn is over, so that no step waits for it.
func (a *Agent) saveReads(ctx context.Context, conversation string) {
	ctx, reader := context.WithoutCancel(ctx), a.reader(conversation)
	stored, _ := a.Store.State(ctx, reader, readsKey)
	if record := a.files.Record(conversation); record != stored {
		_ = a.Store.SetState(ctx, reader, readsKey, record) // at worst a file must be read again
	}
}

// forgetReads is for when reads leave a conversation's context. The stored
// record goes at once, since the turn may never reach its end.
func (a *Agent) forgetReads(ctx context.Context, conversation string) {
	if a.files.Record(conversation) == "" {
		return
	}
	a.files.Forget(conversation)
	if stored, _ := a.Store.State(ctx, conversation, readsKey); stored != "" {
		_ = a.Store.SetState(ctx, conversation, readsKey, "") // a failing store is reported when the step is saved
	}
}
