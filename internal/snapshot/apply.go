package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Resolution says what to do about a plan's conflicts.
type Resolution int

// The resolutions. Whichever is chosen, the opposite command brings back what was there.
const (
	// KeepMine leaves the files in conflict as they are.
	KeepMine Resolution = iota
	// Merge takes back only the turn's lines where it can, and keeps the other files.
	Merge
	// Overwrite puts back the earlier content.
	Overwrite
)

// Outcome is what a plan did.
type Outcome struct {
	Command string   `json:"command"`
	Turns   []Label  `json:"turns"`
	Changes []Change `json:"changes"`
	// Left is what was not taken back: conflicts that were kept, and all that is uncovered.
	Left []Remark `json:"left"`
}

// Apply carries out the plan. It first saves the present content and checks
// every saved one, and afterwards reads back what it wrote.
func (p *Plan) Apply(how Resolution) (*Outcome, error) {
	h := p.history
	out := &Outcome{Command: p.Command, Turns: p.Turns, Changes: []Change{}, Left: append([]Remark{}, p.Uncovered...)}
	return out, h.idle(func() error {
		dir, err := h.stage()
		if err != nil {
			return err
		}
		contents, err := openPack(filepath.Join(dir, recordPack))
		if err != nil {
			return err
		}
		defer contents.close()
		opposite := &record{Turns: p.Turns, dir: dir}
		if err := p.prepare(opposite, contents, how); err != nil {
			return errors.Join(err, os.RemoveAll(dir))
		}
		if dir, err = h.publish(dir, p.suffix); err != nil {
			return err
		}
		// On failure both records stay: this command can be tried again, or its opposite.
		if err := p.restore(opposite, contents, how, out); err != nil {
			return err
		}
		for _, r := range p.records {
			err = errors.Join(err, h.discard(r.dir))
		}
		if len(opposite.Changes) == 0 {
			return errors.Join(err, h.discard(dir))
		}
		return err
	})
}

// goesAhead reports whether a step is taken under a resolution.
func (s *step) goesAhead(how Resolution) bool {
	return !s.Left && s.obstacle == "" && (s.conflict == "" || how == Overwrite || how == Merge && s.merged != nil)
}

// prepare makes the record that undoes this plan, with a change for each step.
func (p *Plan) prepare(opposite *record, contents *pack, how Resolution) error {
	packs := packSet{}
	defer packs.close()
	for _, r := range p.records {
		if _, err := os.Stat(filepath.Join(r.dir, recordFile)); err != nil {
			return errors.New("the undo history changed in the meantime; no file was changed. Try again")
		}
	}
	for i := range p.steps {
		s := &p.steps[i]
		c, err := p.reverse(s, contents, packs, how)
		if err != nil {
			return s.failed(err)
		}
		opposite.Changes = append(opposite.Changes, c)
	}
	if err := errors.Join(contents.out.Flush(), contents.file.Sync(), opposite.save(true)); err != nil {
		return fmt.Errorf("no file was changed, because their present content could not be saved first: %w", err)
	}
	return nil
}

func (p *Plan) reverse(s *step, contents *pack, packs packSet, how Resolution) (change, error) {
	c := s.change
	first, err := packs.of(s.first)
	last, lastErr := packs.of(s.last)
	if err = errors.Join(err, lastErr); err != nil {
		return c, err
	}
	if c.Before, err = contents.copyFrom(first, s.Before); err != nil {
		return c, err
	}
	if !s.goesAhead(how) {
		c.Left = !s.Left
		c.After, err = contents.copyFrom(last, s.After)
		return c, err
	}
	current, err := p.history.look(s.Path, contents)
	switch {
	case err != nil:
	case !current.same(s.current):
		err = errors.New("it changed in the meantime; try again")
	case current.same(s.Before):
		current, err = contents.copyFrom(last, s.After) // so that the opposite makes the change again
	case s.conflict != "" && how == Merge:
		c.Before.Mode = current.Mode
		c.Before.blob, err = contents.add(bytes.NewReader(s.merged), int64(len(s.merged)))
	case s.conflict != "" && p.suffix == undoSuffix:
		c.Doubt = "holds changes made after the turn"
	}
	// The doubt is about the content that is being put away, and returns with it.
	c.Before, c.After, c.Dormant, c.Doubt = current, c.Before, c.Doubt, s.Dormant
	return c, err
}

// restore removes from the deepest path up, and then writes from the top down.
func (p *Plan) restore(opposite *record, contents *pack, how Resolution, out *Outcome) error {
	h := p.history
	failures := make([]error, len(p.steps))
	for i, s := range slices.Backward(p.steps) {
		if want := opposite.Changes[i].After; s.goesAhead(how) && s.current.Kind != absent && (want.Kind == absent || (want.Kind == folder) != (s.current.Kind == folder)) {
			failures[i] = h.remove(s.Path)
		}
	}
	for i, s := range p.steps {
		if want := opposite.Changes[i].After; s.goesAhead(how) && failures[i] == nil && !s.current.same(want) {
			failures[i] = h.put(s.Path, want, contents)
		}
	}
	var failed error
	for i, s := range p.steps {
		switch path := h.show(s.Path); {
		case s.Left || s.obstacle != "":
		case !s.goesAhead(how):
			out.Left = append(out.Left, Remark{path, s.conflict})
		case errors.Is(failures[i], errInTheWay):
			if s.visible() {
				out.Left = append(out.Left, Remark{path, errInTheWay.Error()})
			}
		case failures[i] != nil:
			failed = errors.Join(failed, fmt.Errorf("cannot restore %s: %w", path, failures[i]))
		case s.conflict != "" && how == Merge:
			out.Changes = append(out.Changes, Change{path, "merged"})
		case s.visible():
			out.Changes = append(out.Changes, Change{path, s.action()})
		}
	}
	return failed
}
