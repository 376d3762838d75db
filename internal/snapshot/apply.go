package snapshot

import (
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
	out := &Outcome{Command: p.Command, Turns: p.Turns, Changes: []Change{}, Left: []Remark{}}
	return out, p.history.betweenTurns(p.conversation, func() error {
		if p.Command == redoCommand {
			return p.redo(how, out)
		}
		return p.undo(how, "", out)
	})
}

// undo goes back one version, and then on to the earlier ones. Follows names the
// record that the previous round made.
func (p *Plan) undo(how Resolution, follows string, out *Outcome) error {
	made, rest, err := p.applyOnce(how, follows, out)
	if err != nil {
		return err
	}
	if how == KeepMine {
		p.noteEarlier(out)
		return nil
	}
	if len(rest) == 0 {
		return nil
	}
	next, err := p.history.planFor(p.Command, p.conversation, rest)
	if err != nil {
		return err
	}
	return next.undo(how, made, out)
}

// redo takes back an undo's last record, and then the earlier ones of the same undo.
func (p *Plan) redo(how Resolution, out *Outcome) error {
	if _, _, err := p.applyOnce(how, "", out); err != nil {
		return err
	}
	follows := p.records[0].Follows
	dir := filepath.Join(p.history.dir, follows)
	if follows == "" || !exists(filepath.Join(dir, recordFile)) {
		return nil
	}
	r, err := readRecord(dir)
	if err != nil {
		return err
	}
	next, err := p.history.planFor(p.Command, p.conversation, []*record{r})
	if err != nil {
		return err
	}
	return next.redo(KeepMine, out) // the user was not shown its conflicts
}

func (p *Plan) noteEarlier(out *Outcome) {
	for _, s := range p.steps {
		if len(s.earlier) > 0 && s.applies(KeepMine) {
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
	opposite, suffix := p.newOpposite(dir, follows)
	if err := p.saveOpposite(opposite, contents, how); err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	if dir, err = h.publish(dir, suffix); err != nil {
		return "", nil, err
	}
	// On failure both records stay: this command can be tried again, or its opposite.
	if err := p.runAnnounced(how, func() ([]change, error) { return p.restore(contents, how, out) }); err != nil {
		return "", nil, err
	}
	if rest, err = p.removeFromHistory(how); len(opposite.Changes) == 0 {
		return "", rest, errors.Join(err, h.discard(dir))
	}
	return filepath.Base(dir), rest, err
}

// runAnnounced runs restore as a call that names its files, so that another
// conversation's running command does not take the changes for its own.
func (p *Plan) runAnnounced(how Resolution, restore func() ([]change, error)) error {
	var touched scope
	for _, s := range p.steps {
		if s.applies(how) {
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
		p.history.removeLeftoversIn(log.aloneAt, filepath.Dir(p.history.abs(n)))
	}
	done, err := restore()
	_ = log.announce(scope{}, done) // if this fails, other conversations only ask more
	return err
}

// removeFromHistory removes the plan's changes from its records, and returns the records
// that are left. If a path's last step was applied, its earlier steps stay for the next
// undo.
func (p *Plan) removeFromHistory(how Resolution) (rest []*record, err error) {
	stays := map[*change]bool{}
	for _, s := range p.steps {
		for _, earlier := range s.earlier {
			for _, part := range earlier.parts {
				stays[part] = s.applies(how)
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

var errChangedMeanwhile = errors.New("it was changed just now")

// restore removes from the deepest path up, and then writes from the top down.
// It returns the changes that it made.
func (p *Plan) restore(contents *pack, how Resolution, out *Outcome) ([]change, error) {
	h := p.history
	// unchanged checks the path once more, since saving a large plan takes a while.
	unchanged := func(s step) error {
		if now, err := h.stateOf(s.Path, nil); err != nil || !now.same(s.current) && now.hasContent() {
			return errChangedMeanwhile
		}
		return nil
	}
	failures := make([]error, len(p.steps))
	for i, s := range slices.Backward(p.steps) {
		if s.applies(how) && !s.done() && s.current.Kind != absent && (s.want.Kind == absent || (s.want.Kind == folder) != (s.current.Kind == folder)) {
			if failures[i] = unchanged(s); failures[i] == nil {
				failures[i] = h.remove(s.Path)
			}
		}
	}
	for i, s := range p.steps {
		if s.applies(how) && failures[i] == nil && !s.done() {
			if failures[i] = unchanged(s); failures[i] == nil {
				failures[i] = h.put(s.Path, s.want, contents)
			}
		}
	}
	return p.report(how, failures, out)
}

// report adds to out what became of each step, given the failures by step. It returns
// the changes that were made, and the failures that are errors.
func (p *Plan) report(how Resolution, failures []error, out *Outcome) (done []change, failed error) {
	listed := map[string]int{} // by an earlier round of the same command
	for i, c := range out.Changes {
		listed[c.Path] = i
	}
	out.Left = append(out.Left, slices.DeleteFunc(slices.Clone(p.Uncovered), func(r Remark) bool { return r.Reason == ignoredReason })...)
	for i, s := range p.steps {
		switch path := p.history.show(s.Path); {
		case s.Left || s.obstacle != "":
		case !s.applies(how):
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
