package snapshot

import (
	"cmp"
	"errors"
	"fmt"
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

func (h *History) plan(command, conversation, nothing string, pick picker) (p *Plan, err error) {
	suffix := turnSuffix
	if command == redoCommand {
		suffix = undoSuffix
	}
	if len(h.recordDirs(suffix)) > 0 {
		err = h.betweenTurns(conversation, func() error {
			records, err := pick(h.finishedDirs(suffix))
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
	if s.current, err = h.stateOf(s.Path, nil); err != nil {
		return err
	}
	// Keep the present extras if someone has changed them since, or if none were saved.
	if s.want = s.Before; s.current.Kind == s.Before.Kind && (!s.Before.Extras.Known || s.current.Kind == s.After.Kind && s.After.Extras.Known && s.current.Extras != s.After.Extras) {
		s.want.Extras = s.current.Extras
	}
	s.findConflict()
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
		c, err := h.describeConflict(s, packs)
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

// findConflict sets the conflict or the obstacle of a step, if it has one.
func (s *step) findConflict() {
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
