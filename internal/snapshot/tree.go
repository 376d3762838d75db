package snapshot

import (
	"path/filepath"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// entry is a path of the workspace. A scan leaves its blob and extras empty.
type entry struct {
	state
	textfile.Stamp
	Ignored bool `json:"ignored,omitempty"`
	// Local is set if the blob is in the turn's pack, and not in the base's.
	Local bool `json:"local,omitempty"`
}

type tree map[name]*entry

// nearestEntry returns the nearest path at or above n that the tree has. For a path that
// the tree does not know, that is the opaque entry that hides it.
func (t tree) nearestEntry(n name) name {
	for at := n; !at.isTop(); at = at.parent() {
		if t[at] != nil {
			return at
		}
	}
	return n
}

// knows reports whether the tree knows what was at a path, even if that was nothing. It
// does not know what lies outside the workspace, or in an opaque entry.
func (t tree) knows(n name) bool {
	if filepath.IsAbs(string(n)) {
		return false
	}
	for ; !n.isTop(); n = n.parent() {
		if e := t[n]; e != nil {
			return e.Kind != opaque
		}
	}
	return true
}

func (t tree) set(s pathEntry) {
	if t[s.Path] = &s.entry; s.Kind == absent {
		delete(t, s.Path)
	}
}

func (t tree) differs(n name, now *entry) bool {
	was := t[n]
	return was == nil || was.Stamp != now.Stamp || was.Mode != now.Mode && was.Kind != opaque
}
