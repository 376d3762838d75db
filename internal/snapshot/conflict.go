package snapshot

import (
	"io"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mentask-go/mentask/internal/limits"
)

// describeConflict shows a conflict, and tries to merge it.
func (h *History) describeConflict(s *step, packs packSet) (Conflict, error) {
	c := Conflict{Remark: Remark{h.show(s.Path), s.conflict}}
	before, after, err := s.sides(packs)
	if err != nil {
		return c, err
	}
	if s.conflict == "" { // this step is clean, and leads to a conflict with the one before
		previous := s.earlier[len(s.earlier)-1]
		first, second, err := previous.sides(packs)
		c.Reason, c.Diff = "was also changed by someone else in between; keeping it goes back to that version", unified(c.Path, second, before)
		c.Mergeable = previous.Doubt == "" && merge(first, second, before) != nil
		return c, err
	}
	current, err := sideOf(s.current, func(state) ([]byte, error) {
		if _, content := open(h.abs(s.Path), limits.UndoDiffBytes); content != nil {
			defer content.Close()
			return io.ReadAll(content)
		}
		return nil, nil
	})
	if s.Doubt != "" {
		c.Diff = unified(c.Path, before, current) // all of it is in doubt
		return c, err
	}
	c.Diff = unified(c.Path, after, current)
	s.merged = merge(before, after, current)
	c.Mergeable = s.merged != nil
	return c, err
}

// merge takes the change from before to after out of current. It returns nil
// unless all three are text, and the two changes are to different lines.
func merge(before, after, current side) []byte {
	for _, v := range []side{before, after, current} {
		if v.Kind != file || !v.isText {
			return nil
		}
	}
	if edits, ok := udiff.Merge(udiff.Lines(after.text, before.text), udiff.Lines(after.text, current.text)); ok {
		if merged, err := udiff.Apply(after.text, edits); err == nil {
			return append([]byte{}, merged...)
		}
	}
	return nil
}
