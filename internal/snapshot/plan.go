package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ErrNothing reports that there are no changes to take back.
var ErrNothing = errors.New("nothing")

// Plan is what an undo, redo or rewind would do. Nothing happens until [Plan.Apply].
type Plan struct {
	// Command is "undo" or "redo".
	Command string `json:"command"`
	// Turns made the changes, the earliest first.
	Turns []Label `json:"turns"`
	// Changes can be made without losing anything.
	Changes []Change `json:"changes"`
	// Conflicts hold work that is not the turns' own, so the user should be asked.
	Conflicts []Conflict `json:"conflicts"`
	// Uncovered is what the turns changed that cannot be taken back.
	Uncovered []Remark `json:"left"`
	// HeadMoved says from where to where git's HEAD has moved since before the
	// changes. The files of that repository are then among the conflicts.
	HeadMoved string `json:"head_moved,omitempty"`

	history      *History
	conversation string
	records      []*record // the oldest first
	steps        []step
}

// Change is what happens to one file.
type Change struct {
	Path string `json:"path"`
	// Action is "restored", "removed" or "merged".
	Action string `json:"action"`
}

// Remark says why a path is left as it is.
type Remark struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Conflict is a file that someone else has changed too.
type Conflict struct {
	Remark
	// Diff shows that change.
	Diff string `json:"diff,omitempty"`
	// Mergeable is set if it touches other lines than the turn's change.
	Mergeable bool `json:"mergeable"`
}

// The values of [Plan.Command].
const (
	undoCommand = "undo"
	redoCommand = "redo"
)

// Undo plans to take back the file changes of the last turn that made any: in the
// conversation whose id starts so or, if that is empty, in the workspace.
func (h *History) Undo(conversation string) (*Plan, error) {
	return h.plan(undoCommand, conversation, "to undo", latest(conversation))
}

// Redo plans to take back the last undo: in the conversation whose id starts so
// or, if that is empty, in the workspace.
func (h *History) Redo(conversation string) (*Plan, error) {
	return h.plan(redoCommand, conversation, "to redo", latest(conversation))
}

// Superseded reports whether a plan to redo is about a plain undo that a later
// turn has followed.
func (p *Plan) Superseded() bool {
	return p.Command == redoCommand && p.history.superseded(p.records[0])
}

// Rewind plans to take back the changes of a conversation's turns that started
// at or after a time.
func (h *History) Rewind(conversation string, since time.Time) (*Plan, error) {
	return h.plan(undoCommand, conversation, "was changed by those turns", ofConversation(conversation, since))
}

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

// finished lists the records of a kind, less the turns that are running.
func (h *History) finished(suffix string) []string {
	return slices.DeleteFunc(h.recordDirs(suffix), func(dir string) bool { return exists(filepath.Join(dir, journalFile)) })
}

func (h *History) plan(command, conversation, nothing string, pick picker) (p *Plan, err error) {
	suffix := turnSuffix
	if command == redoCommand {
		suffix = undoSuffix
	}
	if len(h.recordDirs(suffix)) > 0 {
		err = h.idle(conversation, func() error {
			records, err := pick(h.finished(suffix))
			if err == nil && len(records) > 0 {
				p, err = h.planFor(command, conversation, records)
			}
			return err
		})
	}
	switch {
	case err != nil:
		return nil, err
	case p != nil:
		return p, nil
	case conversation != "":
		return nil, fmt.Errorf("%w %s in this conversation", ErrNothing, nothing)
	}
	return nil, fmt.Errorf("%w %s in %s", ErrNothing, nothing, h.opts.Dirs.Workspace)
}

// idle is locked, but only between the turns of a conversation or, if that is
// empty, of all. Otherwise it would be unclear which turn is the last.
func (h *History) idle(conversation string, f func() error) error {
	return h.locked(context.Background(), func() error {
		running, err := h.finishKilled()
		if err != nil {
			return fmt.Errorf("cannot work out what an interrupted turn changed: %w", err)
		}
		for _, dir := range running {
			events, _ := readJournal(dir) // one that cannot be read may be anyone's
			if len(events) == 0 || events[0].Label == nil || strings.HasPrefix(events[0].Label.Conversation, conversation) {
				return errors.New("a turn is changing files in this workspace; wait for it to end, or interrupt it")
			}
		}
		return f()
	})
}

func (h *History) planFor(command, conversation string, records []*record) (*Plan, error) {
	p := &Plan{
		Command: command, Changes: []Change{}, Conflicts: []Conflict{}, Uncovered: []Remark{},
		history: h, conversation: conversation, records: records, steps: compose(records),
	}
	for _, r := range records {
		p.Turns = append(p.Turns, r.Turns...)
		for _, u := range r.Uncovered {
			p.Uncovered = append(p.Uncovered, Remark{h.show(u.Path), u.Why})
		}
	}
	parents := map[name]bool{}
	for _, s := range p.steps {
		parents[s.Path.parent()] = true
	}
	moved, packs := h.movedHeads(records), packSet{}
	defer packs.close()
	for i := range p.steps {
		if s := &p.steps[i]; !s.Left {
			s.hasChildren = parents[s.Path]
			if err := p.inspect(s, headMoved(moved, h.abs(s.Path)), packs); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// inspect compares a step with what is there now, and lists it in the plan.
func (p *Plan) inspect(s *step, headMoved string, packs packSet) (err error) {
	h := p.history
	if s.current, err = h.look(s.Path, nil); err != nil {
		return err
	}
	// Extras that someone has changed since stay, and so do those that were not saved.
	if s.want = s.Before; s.current.Kind == s.Before.Kind && (!s.Before.Extras.Known || s.current.Kind == s.After.Kind && s.After.Extras.Known && s.current.Extras != s.After.Extras) {
		s.want.Extras = s.current.Extras
	}
	s.judge()
	path := h.show(s.Path)
	if headMoved != "" && s.obstacle == "" && !s.done() {
		if p.HeadMoved = cmp.Or(p.HeadMoved, headMoved); s.conflict == "" {
			if s.conflict = headReason; s.visible() {
				p.Conflicts = append(p.Conflicts, Conflict{Remark: Remark{path, headReason}, Mergeable: true})
			}
			return nil
		}
	}
	switch {
	case s.obstacle != "" || s.conflict == ignoredReason:
		p.Uncovered = append(p.Uncovered, Remark{path, cmp.Or(s.obstacle, s.conflict)})
	case s.conflict != "" || len(s.earlier) > 0 && !s.Ignored:
		c, err := h.describe(s, packs)
		if err != nil {
			return s.failed(err)
		}
		p.Conflicts = append(p.Conflicts, c)
	case s.visible():
		p.Changes = append(p.Changes, Change{path, s.action()})
	}
	return nil
}

const (
	headReason    = "was changed before HEAD moved"
	ignoredReason = "git-ignored, and changed again since"
	leftReason    = "was left by an earlier redo"
)

func (s *step) judge() {
	switch {
	case s.done():
	case s.current.Kind == opaque:
		s.obstacle = "too large or unreadable, so it could not be saved first"
	case s.Doubt != "" && s.current.same(s.After):
		s.conflict = s.Doubt
	case s.current.same(s.After):
	case s.current.Kind == folder && s.After.Kind == folder && s.Before.Kind != folder && s.Doubt == "": // it goes only if it is empty
	case s.Ignored:
		s.conflict = ignoredReason
	case s.current.Kind == absent:
		s.conflict = "was deleted since"
	default:
		s.conflict = "was changed since"
	}
}

// done reports whether the path already is as the step would make it.
func (s *step) done() bool { return s.current.identical(s.want) }

// visible reports whether a step is worth a line. A folder that comes or goes
// with its files is not.
func (s *step) visible() bool {
	withItsFiles := s.hasChildren && (s.Before.Kind == absent && s.current.Kind == folder || s.Before.Kind == folder && s.current.Kind == absent)
	return !s.done() && !withItsFiles
}

func (s *step) action() string {
	if s.Before.Kind == absent {
		return "removed"
	}
	return "restored"
}

func (s *step) failed(err error) error {
	return fmt.Errorf("%s: %w; no file was changed (the snapshot is %s)", s.Path, err, s.first.dir)
}

func (h *History) show(n name) string { return h.opts.Dirs.Show(h.abs(n)) }

// packSet opens the packs of records as they are needed.
type packSet map[*record]*pack

func (set packSet) of(r *record) (p *pack, err error) {
	if set[r] == nil {
		if p, err = openPack(filepath.Join(r.dir, recordPack)); err != nil {
			return nil, err
		}
		set[r] = p
	}
	return set[r], nil
}

// copy appends the content of one of a record's states to another pack.
func (set packSet) copy(r *record, s state, to *pack) (state, error) {
	from, err := set.of(r)
	if err != nil {
		return s, err
	}
	return to.copyFrom(from, s)
}

func (set packSet) close() {
	for _, p := range set {
		p.close()
	}
}
