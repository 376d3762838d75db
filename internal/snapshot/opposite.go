package snapshot

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// newOpposite returns, still with no changes, the record that will take this plan back:
// an undo record for an undo, and a turn record for a redo.
func (p *Plan) newOpposite(dir, follows string) (r *record, suffix string) {
	r = &record{Turns: p.Turns, Follows: follows, Contested: len(p.Conflicts)+len(p.Uncovered) > 0, dir: dir}
	for _, taken := range p.records {
		r.Heads, r.OppositeHeads = append(r.Heads, taken.OppositeHeads...), append(r.OppositeHeads, taken.Heads...)
	}
	if p.Command == redoCommand {
		return r, turnSuffix
	}
	r.Heads = nil
	for _, was := range r.OppositeHeads {
		r.Heads = append(r.Heads, p.history.readHead(was.Root))
	}
	return r, undoSuffix
}

// saveOpposite fills and saves the record that takes this plan back. It also copies into
// it the steps that are not applied, so that they are not lost.
func (p *Plan) saveOpposite(opposite *record, contents *pack, how Resolution) error {
	packs := packSet{}
	defer packs.close()
	for _, r := range p.records {
		if stored, err := readRecord(r.dir); err != nil || len(stored.Changes) != len(r.Changes) {
			return errors.New("the undo history changed in the meantime; no file was changed. Try again")
		}
	}
	for i := range p.steps {
		s := &p.steps[i]
		carried := append(slices.Clone(s.earlier), *s)
		if s.applies(how) && s.done() { // someone else took it back, so the opposite must not make it again
			carried = []step{*s}
		} else if s.applies(how) {
			c, err := p.reverse(s, contents, packs, how)
			if err != nil {
				return s.failed(err)
			}
			opposite.Changes = append(opposite.Changes, c)
			continue
		}
		for _, left := range carried {
			c, err := left.copyTo(contents, packs)
			if err != nil {
				return s.failed(err)
			}
			// A later redo must bring back only what its own undo took, unless the user agrees.
			if c.Left = !c.Left; c.Left && p.Command == redoCommand {
				c.Doubt = cmp.Or(c.Doubt, leftReason)
			}
			opposite.Changes = append(opposite.Changes, c)
		}
	}
	if err := errors.Join(contents.out.Flush(), contents.file.Sync(), opposite.save(true)); err != nil {
		return fmt.Errorf("no file was changed, because their present content could not be saved first: %w", err)
	}
	return nil
}

// copyTo returns the step's change with both its sides in contents.
func (s *step) copyTo(contents *pack, packs packSet) (c change, err error) {
	c = s.change
	if c.Before, err = packs.copy(s.first, s.Before, contents); err == nil {
		c.After, err = packs.copy(s.last, s.After, contents)
	}
	return c, err
}

// reverse returns the change that applying a step makes. It copies both the present and
// the wanted content into contents.
func (p *Plan) reverse(s *step, contents *pack, packs packSet, how Resolution) (c change, err error) {
	if s.want, err = packs.copy(s.first, s.want, contents); err != nil {
		return c, err
	}
	// An undo keeps the step's doubt in DoubtBefore, and the redo makes it Doubt again.
	// The undo's own change has no Doubt, so a redo can always take it back.
	if c = (change{Path: s.Path, Ignored: s.Ignored}); p.Command == undoCommand {
		c.DoubtBefore = s.Doubt
	} else {
		c.Doubt = s.DoubtBefore
	}
	switch c.Before, err = p.history.stateOf(s.Path, contents); {
	case err != nil:
	case !c.Before.same(s.current):
		err = errors.New("it changed in the meantime; try again")
	case s.merges(how):
		s.want = c.Before
		s.want.blob, err = contents.add(bytes.NewReader(s.merged), int64(len(s.merged)))
	case s.conflict != "" && s.conflict != headReason && p.Command == undoCommand:
		c.DoubtBefore = cmp.Or(s.Doubt, "holds changes made after the turn")
	}
	c.After = s.want
	return c, err
}
