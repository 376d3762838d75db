package snapshot

import (
	"bytes"
	"cmp"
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
	// KeepMine keeps other people's work: the files in conflict stay as those left them.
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
//
// A file that someone else changed between the turn's changes goes back one
// version at a time, each with a record of its own. [KeepMine] stops after the
// first. One redo takes back all those records.
func (p *Plan) Apply(how Resolution) (*Outcome, error) {
	h := p.history
	out := &Outcome{Command: p.Command, Turns: p.Turns, Changes: []Change{}, Left: []Remark{}}
	return out, h.idle(p.conversation, func() error {
		for follows := ""; ; {
			made, rest, err := p.applyOnce(how, follows, out)
			if err != nil {
				return err
			}
			if p.Command == undoCommand && how == KeepMine {
				p.noteEarlier(out)
				return nil
			}
			if p.Command == undoCommand {
				follows = made
			} else if earlier := filepath.Join(h.dir, p.records[0].Follows, recordFile); p.records[0].Follows != "" && exists(earlier) {
				r, err := readRecord(filepath.Dir(earlier))
				if err != nil {
					return err
				}
				rest, how = []*record{r}, KeepMine // the user was not shown its conflicts
			} else {
				rest = nil
			}
			if len(rest) == 0 {
				return nil
			}
			if p, err = h.planFor(p.Command, p.conversation, rest); err != nil {
				return err
			}
		}
	})
}

func (p *Plan) noteEarlier(out *Outcome) {
	for _, s := range p.steps {
		if len(s.earlier) > 0 && s.goesAhead(KeepMine) {
			out.Left = append(out.Left, Remark{p.history.show(s.Path), "the changes from before someone else's; undo again for those"})
		}
	}
}

// applyOnce returns the name of the record that it made, and the plan's records
// that still hold earlier changes.
func (p *Plan) applyOnce(how Resolution, follows string, out *Outcome) (made string, rest []*record, err error) {
	h := p.history
	dir, err := h.stage()
	if err != nil {
		return "", nil, err
	}
	contents, err := openPack(filepath.Join(dir, recordPack))
	if err != nil {
		return "", nil, err
	}
	defer contents.close()
	opposite, suffix := p.opposite(dir, follows)
	if err := p.prepare(opposite, contents, how); err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	if dir, err = h.publish(dir, suffix); err != nil {
		return "", nil, err
	}
	// On failure both records stay: this command can be tried again, or its opposite.
	if err := p.announced(how, func() ([]change, error) { return p.restore(contents, how, out) }); err != nil {
		return "", nil, err
	}
	if rest, err = p.consume(how); len(opposite.Changes) == 0 {
		return "", rest, errors.Join(err, h.discard(dir))
	}
	return filepath.Base(dir), rest, err
}

// opposite starts the record that applying makes, and says of what kind it is.
func (p *Plan) opposite(dir, follows string) (r *record, suffix string) {
	r = &record{Turns: p.Turns, Follows: follows, Contested: len(p.Conflicts)+len(p.Uncovered) > 0, dir: dir}
	for _, taken := range p.records {
		r.Heads, r.DormantHeads = append(r.Heads, taken.DormantHeads...), append(r.DormantHeads, taken.Heads...)
	}
	if p.Command == redoCommand {
		return r, turnSuffix
	}
	r.Heads = nil
	for _, was := range r.DormantHeads {
		r.Heads = append(r.Heads, p.history.readHead(was.Root))
	}
	return r, undoSuffix
}

// announced runs restore as a call that names its files, so that another
// conversation's running command does not take the changes for its own.
func (p *Plan) announced(how Resolution, restore func() ([]change, error)) error {
	var touched scope
	for _, s := range p.steps {
		if s.goesAhead(how) {
			touched.Roots = append(touched.Roots, s.Path)
		}
	}
	log, err := p.history.openCallLog()
	if err != nil {
		return err
	}
	defer log.close()
	if err := log.enter(touched); err != nil {
		return err
	}
	for _, n := range touched.Roots {
		p.history.sweepFolders(log.aloneAt, filepath.Dir(p.history.abs(n)))
	}
	done, err := restore()
	_ = log.announce(scope{}, done) // without it, the others only ask more
	return err
}

// consume takes the plan's changes out of the history. The earlier steps of a
// path stay if its last one was taken.
func (p *Plan) consume(how Resolution) (rest []*record, err error) {
	stays := map[*change]bool{}
	for _, s := range p.steps {
		for _, earlier := range s.earlier {
			for _, part := range earlier.parts {
				stays[part] = s.goesAhead(how)
			}
		}
	}
	for _, r := range p.records {
		kept := *r
		kept.Changes, kept.Uncovered = nil, nil
		for i, c := range r.Changes {
			if stays[&r.Changes[i]] {
				kept.Changes = append(kept.Changes, c)
			}
		}
		if len(kept.Changes) == 0 {
			err = errors.Join(err, p.history.discard(r.dir))
		} else {
			rest, err = append(rest, &kept), errors.Join(err, kept.save(true))
		}
	}
	return rest, err
}

// goesAhead reports whether a step is taken under a resolution.
func (s *step) goesAhead(how Resolution) bool {
	return !s.Left && s.obstacle == "" && (s.conflict == "" || how == Overwrite || how == Merge && (s.merged != nil || s.conflict == headReason))
}

func (s *step) merges(how Resolution) bool { return how == Merge && s.merged != nil }

// prepare makes the record that undoes this plan. What is not taken back is
// carried along in it.
func (p *Plan) prepare(opposite *record, contents *pack, how Resolution) error {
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
		if s.goesAhead(how) && s.done() { // someone else took it back, so the opposite must not make it again
			carried = []step{*s}
		} else if s.goesAhead(how) {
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

// reverse returns the change that taking a step makes, and moves the content that
// the step wants into contents.
func (p *Plan) reverse(s *step, contents *pack, packs packSet, how Resolution) (c change, err error) {
	if s.want, err = packs.copy(s.first, s.want, contents); err != nil {
		return c, err
	}
	// A doubt about the content that an undo puts away returns with the redo. What
	// the undo itself does is never in doubt, so a redo can always take it back.
	if c = (change{Path: s.Path, Ignored: s.Ignored}); p.Command == undoCommand {
		c.Dormant = s.Doubt
	} else {
		c.Doubt = s.Dormant
	}
	switch c.Before, err = p.history.look(s.Path, contents); {
	case err != nil:
	case !c.Before.same(s.current):
		err = errors.New("it changed in the meantime; try again")
	case s.merges(how):
		s.want = c.Before
		s.want.blob, err = contents.add(bytes.NewReader(s.merged), int64(len(s.merged)))
	case s.conflict != "" && s.conflict != headReason && p.Command == undoCommand:
		c.Dormant = cmp.Or(s.Doubt, "holds changes made after the turn")
	}
	c.After = s.want
	return c, err
}

var errChangedMeanwhile = errors.New("it was changed just now")

// restore removes from the deepest path up, and then writes from the top down.
// It returns the changes that it made.
func (p *Plan) restore(contents *pack, how Resolution, out *Outcome) (done []change, failed error) {
	h := p.history
	// unchanged is a last look, since saving a large plan takes a while.
	unchanged := func(s step) error {
		if now, err := h.look(s.Path, nil); err != nil || !now.same(s.current) && now.hasContent() {
			return errChangedMeanwhile
		}
		return nil
	}
	failures := make([]error, len(p.steps))
	for i, s := range slices.Backward(p.steps) {
		if s.goesAhead(how) && !s.done() && s.current.Kind != absent && (s.want.Kind == absent || (s.want.Kind == folder) != (s.current.Kind == folder)) {
			if failures[i] = unchanged(s); failures[i] == nil {
				failures[i] = h.remove(s.Path)
			}
		}
	}
	for i, s := range p.steps {
		if s.goesAhead(how) && failures[i] == nil && !s.done() {
			if failures[i] = unchanged(s); failures[i] == nil {
				failures[i] = h.put(s.Path, s.want, contents)
			}
		}
	}

	listed := map[string]int{} // by an earlier round of the same command
	for i, c := range out.Changes {
		listed[c.Path] = i
	}
	out.Left = append(out.Left, slices.DeleteFunc(slices.Clone(p.Uncovered), func(r Remark) bool { return r.Reason == ignoredReason })...)
	for i, s := range p.steps {
		switch path := h.show(s.Path); {
		case s.Left || s.obstacle != "":
		case !s.goesAhead(how):
			if s.conflict != headReason || s.visible() {
				out.Left = append(out.Left, Remark{path, s.conflict})
			}
		case errors.Is(failures[i], errInTheWay) || errors.Is(failures[i], errChangedMeanwhile):
			if s.visible() {
				out.Left = append(out.Left, Remark{path, failures[i].Error()})
			}
		case failures[i] != nil:
			failed = errors.Join(failed, fmt.Errorf("cannot restore %s: %w", path, failures[i]))
		default:
			done = append(done, change{Path: s.Path, Before: s.current, After: s.want})
			c := Change{path, s.action()}
			if s.merges(how) {
				c.Action = "merged"
			}
			if at, ok := listed[path]; ok {
				out.Changes[at] = c
			} else if s.visible() {
				out.Changes = append(out.Changes, c)
			}
		}
	}
	return done, failed
}
