package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// step takes one path from change.After back to change.Before. It joins the
// changes that followed each other with nobody else's in between.
type step struct {
	change
	// parts are the stored changes that it joins. First and last are the records
	// whose packs hold Before and After.
	parts       []*change
	first, last *record
	// earlier are the path's other steps, the oldest first. Someone else changed it
	// after each. An undo stops at their version, so that no version is skipped.
	earlier []step

	// current is what stands at the path, and want what the step puts there.
	current, want state
	// conflict is why the user must decide, and obstacle why nothing can be done.
	conflict, obstacle string
	// hasChildren is set if other steps lie below this one.
	hasChildren bool
	merged      []byte
}

// continuesWith reports whether a later change can join the step, because no version of
// someone else's lies between them. A change made during a background job may be such a
// version, so it joins only its own kind. So does a change that an earlier redo left.
func (s *step) continuesWith(c change) bool {
	bothOrNeither := func(reason string) bool { return (s.Doubt == reason) == (c.Doubt == reason) }
	return (s.After.same(c.Before) || s.Before.same(c.Before)) && bothOrNeither(jobReason) && bothOrNeither(leftReason)
}

// compose returns the last step of each path that records changed, in the order
// of the paths. Changes that were left come first, and are not joined.
func compose(records []*record) (steps []step) {
	byPath := map[name][]step{}
	for _, r := range records {
		for i, c := range r.Changes {
			next := step{change: c, parts: []*change{&r.Changes[i]}, first: r, last: r}
			if c.Left {
				steps = append(steps, next)
				continue
			}
			chain := byPath[c.Path]
			if len(chain) > 0 {
				if s := &chain[len(chain)-1]; s.continuesWith(c) {
					s.After, s.last, s.parts = c.After, r, append(s.parts, next.parts...)
					s.Doubt, s.Ignored = cmp.Or(s.Doubt, c.Doubt), s.Ignored && c.Ignored
					continue
				}
			}
			byPath[c.Path] = append(chain, next)
		}
	}
	for _, n := range slices.Sorted(maps.Keys(byPath)) {
		if chain := slices.DeleteFunc(byPath[n], func(s step) bool { return s.Before.identical(s.After) }); len(chain) > 0 {
			s := chain[len(chain)-1]
			s.earlier = chain[:len(chain)-1]
			steps = append(steps, s)
		}
	}
	return steps
}

// applies reports whether a step is taken under a resolution.
func (s *step) applies(how Resolution) bool {
	return !s.Left && s.obstacle == "" && (s.conflict == "" || how == Overwrite || how == Merge && (s.merged != nil || s.conflict == headReason))
}

func (s *step) merges(how Resolution) bool { return how == Merge && s.merged != nil }

// done reports whether the path already is as the step would make it.
func (s *step) done() bool { return s.current.identical(s.want) }

// visible reports whether a step is listed for the user. A folder that is created or
// removed along with its files is not.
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
