package snapshot

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// picker chooses among the folders of finished records, which come the oldest first.
type picker func(dirs []string) ([]*record, error)

func latest(conversation string) picker {
	return func(dirs []string) ([]*record, error) {
		for _, dir := range slices.Backward(dirs) {
			r, err := readRecord(dir)
			if err != nil || conversation == "" || slices.ContainsFunc(r.Turns, func(l Label) bool { return strings.HasPrefix(l.Conversation, conversation) }) {
				return []*record{r}, err
			}
		}
		return nil, nil
	}
}

func ofConversation(conversation string, since time.Time) picker {
	return func(dirs []string) (records []*record, err error) {
		for _, dir := range dirs {
			r, err := readRecord(dir)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(r.Turns, func(l Label) bool { return l.Conversation == conversation && !l.Started.Before(since) }) {
				records = append(records, r)
			}
		}
		return records, nil
	}
}

// finishedDirs lists the records of a kind, less the turns that are running.
func (h *History) finishedDirs(suffix string) []string {
	return slices.DeleteFunc(h.recordDirs(suffix), func(dir string) bool { return exists(filepath.Join(dir, journalFile)) })
}

// withTurns calls f, under the lock, with the finished turns that pick chooses. It
// does nothing if the workspace has no turns.
func (h *History) withTurns(pick picker, f func([]*record) error) error {
	if len(h.recordDirs(turnSuffix)) == 0 {
		return nil
	}
	return h.locked(context.Background(), func() error {
		if _, err := h.finishKilled(); err != nil {
			return err
		}
		records, err := pick(h.finishedDirs(turnSuffix))
		if err != nil {
			return err
		}
		return f(records)
	})
}
