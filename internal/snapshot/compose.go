package snapshot

import (
	"cmp"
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

// continuesWith reports whether no version of someone else's lies between a step
// and a later change. What changed during a job may be such a version. What an
// earlier redo left stays apart from what the undo itself changed.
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
