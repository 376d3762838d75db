package snapshot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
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

	history *History
	records []*record // the oldest first
	steps   []step
	suffix  string // of the record that applying makes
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

// step takes one path from change.After back to change.Before.
type step struct {
	change
	// first and last are the records whose packs hold Before and After.
	first, last *record
	current     state
	// conflict is why the user must decide, and obstacle why nothing can be done.
	conflict, obstacle string
	merged             []byte
}

// Undo plans to take back the file changes of the workspace's last turn that made any.
func (h *History) Undo() (*Plan, error) {
	return h.plan(turnSuffix, undoSuffix, "to undo in", latest)
}

// Redo plans to take back the last undo.
func (h *History) Redo() (*Plan, error) {
	return h.plan(undoSuffix, turnSuffix, "to redo in", latest)
}

// Rewind plans to take back the changes of a conversation's turns that started
// at or after a time.
func (h *History) Rewind(conversation string, since time.Time) (*Plan, error) {
	return h.plan(turnSuffix, undoSuffix, "was changed by those turns in", ofConversation(conversation, since))
}

// picker chooses among the folders of records, which come the oldest first.
type picker func(dirs []string) ([]*record, error)

func latest(dirs []string) ([]*record, error) {
	if len(dirs) == 0 {
		return nil, nil
	}
	r, err := readRecord(dirs[len(dirs)-1])
	return []*record{r}, err
}

func ofConversation(conversation string, since time.Time) picker {
	return func(dirs []string) (records []*record, err error) {
		for _, dir := range dirs {
			if _, err := os.Stat(filepath.Join(dir, journalFile)); err == nil {
				continue // still running
			}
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

func (h *History) plan(from, to, nothing string, pick picker) (*Plan, error) {
	p := &Plan{Command: "undo", Changes: []Change{}, Conflicts: []Conflict{}, Uncovered: []Remark{}, history: h, suffix: to}
	if from == undoSuffix {
		p.Command = "redo"
	}
	if len(h.recordDirs(from)) > 0 {
		err := h.idle(func() (err error) {
			if p.records, err = pick(h.recordDirs(from)); err != nil {
				return err
			}
			return p.inspect()
		})
		if err != nil {
			return nil, err
		}
	}
	if len(p.records) == 0 {
		return nil, fmt.Errorf("%w %s %s", ErrNothing, nothing, h.opts.Dirs.Workspace)
	}
	return p, nil
}

// idle is locked, but only between turns: a running one would take what undo
// does for changes of its own.
func (h *History) idle(f func() error) error {
	return h.locked(context.Background(), func() error {
		running, err := h.finishKilled()
		if err != nil {
			return fmt.Errorf("cannot work out what an interrupted turn changed: %w", err)
		}
		if running {
			return errors.New("a turn is changing files in this workspace; wait for it to end, or interrupt it")
		}
		return f()
	})
}

// compose joins the changes of records into one step a path, in the order of
// the paths. Those that were left are not joined.
func compose(records []*record) (steps []step) {
	joined := map[name]step{}
	for _, r := range records {
		for _, c := range r.Changes {
			s, seen := joined[c.Path]
			switch {
			case c.Left:
				steps = append(steps, step{change: c, first: r, last: r})
				continue
			case !seen:
				s = step{change: c, first: r}
			case !s.After.same(c.Before):
				s.Doubt = "was also changed between the turns"
			case c.Doubt != "":
				s.Doubt = c.Doubt
			}
			s.After, s.last, s.Ignored = c.After, r, s.Ignored && c.Ignored
			joined[c.Path] = s
		}
	}
	for _, n := range slices.Sorted(maps.Keys(joined)) {
		if s := joined[n]; !s.Before.same(s.After) {
			steps = append(steps, s)
		}
	}
	return steps
}

func (p *Plan) inspect() error {
	h := p.history
	for _, r := range p.records {
		p.Turns = append(p.Turns, r.Turns...)
		for _, u := range r.Uncovered {
			p.Uncovered = append(p.Uncovered, Remark{h.show(u.Path), u.Why})
		}
	}
	packs := packSet{}
	defer packs.close()
	p.steps = compose(p.records)
	for i := range p.steps {
		s := &p.steps[i]
		if s.Left {
			continue
		}
		var err error
		if s.current, err = h.look(s.Path, nil); err != nil {
			return err
		}
		switch s.judge(); {
		case s.obstacle != "":
			p.Uncovered = append(p.Uncovered, Remark{h.show(s.Path), s.obstacle})
		case s.conflict != "":
			c, err := h.describe(s, packs)
			if err != nil {
				return s.failed(err)
			}
			p.Conflicts = append(p.Conflicts, c)
		case s.visible():
			p.Changes = append(p.Changes, Change{h.show(s.Path), s.action()})
		}
	}
	return nil
}

func (s *step) judge() {
	switch {
	case s.current.same(s.Before):
	case s.current.Kind == opaque:
		s.obstacle = "now too large or unreadable, so it could not be saved first"
	case s.Doubt != "" && s.current.same(s.After):
		s.conflict = s.Doubt
	case s.current.same(s.After), s.current.Kind == folder && s.After.Kind == folder:
	case s.Ignored:
		s.obstacle = "git-ignored, and changed again since"
	case s.current.Kind == absent:
		s.conflict = "was deleted since"
	default:
		s.conflict = "was changed since"
	}
}

// visible reports whether a step is worth a line: a folder that comes or goes is not.
func (s *step) visible() bool {
	return !s.current.same(s.Before) && (s.Before.hasContent() || s.current.hasContent())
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

func (set packSet) close() {
	for _, p := range set {
		p.close()
	}
}
