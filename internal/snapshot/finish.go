package snapshot

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// finish turns the journal in dir into a record, or deletes it if no file changed. If
// the turn's agent was killed, died is its last heartbeat; otherwise it is zero.
func (h *History) finish(dir string, died time.Time) error {
	if !exists(filepath.Join(dir, recordFile)) {
		events, err := readJournal(dir)
		if err != nil {
			return err
		}
		if !died.IsZero() {
			last, err := h.missingLine(dir, events, died)
			if err != nil {
				return err
			}
			events = append(events, last)
		}
		r := recordOf(dir, events)
		if len(r.Changes)+len(r.Uncovered) == 0 {
			return h.discard(dir)
		}
		if err := r.save(false); err != nil {
			return err
		}
		if len(r.Changes) > 0 {
			h.supersedeUndos()
		}
	}
	for _, name := range []string{baseIndex, basePack, journalFile} {
		os.Remove(filepath.Join(dir, name))
	}
	if died.IsZero() {
		_, _ = h.publish(dir, turnSuffix) // renumbered, so that turns sort by their end; on failure it keeps its number
	}
	h.prune(turnSuffix)
	h.prune(undoSuffix)
	return nil
}

func recordOf(dir string, events []event) *record {
	r := &record{dir: dir}
	for _, e := range events {
		if e.Label != nil {
			r.Turns = []Label{*e.Label}
		}
		if e.NoTree {
			r.Uncovered = append(r.Uncovered, uncovered{".", "what commands changed: the workspace was not copied"})
		}
		r.Changes, r.Uncovered, r.Heads = append(r.Changes, e.Changes...), append(r.Uncovered, e.Uncovered...), append(r.Heads, e.Heads...)
	}
	var joined []change
	for _, s := range compose([]*record{r}) {
		for _, earlier := range s.earlier {
			joined = append(joined, earlier.change)
		}
		joined = append(joined, s.change)
	}
	slices.SortStableFunc(r.Uncovered, func(a, b uncovered) int { return cmp.Compare(a.Path, b.Path) })
	r.Changes, r.Uncovered = joined, slices.CompactFunc(r.Uncovered, func(a, b uncovered) bool { return a.Path == b.Path })
	return r
}
