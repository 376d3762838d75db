package snapshot

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

// heartbeat updates the journal's time while calls run. After a kill, that time
// separates their changes from later ones.
func (t *turn) heartbeat(ctx context.Context) {
	for tick := time.Tick(limits.UndoHeartbeat); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		t.mu.Lock()
		if ctx.Err() == nil && !t.scope.idle() {
			t.beat()
		}
		t.mu.Unlock()
	}
}

// beat is one heartbeat. It ignores failure, since a missed one only makes undo ask.
func (t *turn) beat() {
	now := time.Now()
	var line event
	// A deletion has no time of its own, so it is written down.
	for _, n := range t.watcher.read() {
		if t.scope.Anywhere && t.view[n] != nil && !exists(t.abs(n)) {
			line.Gone = append(line.Gone, n)
		}
	}
	if t.callLog.read(); t.callLog.overlapped && !t.callLog.journaled {
		line.Overlapped, t.callLog.journaled = true, true
	}
	if (line.Overlapped || len(line.Gone) > 0) && appendLine(t.journal, line) != nil {
		t.stopHeartbeat()
		return
	}
	_ = os.Chtimes(filepath.Join(t.dir, journalFile), time.Time{}, now)
}
