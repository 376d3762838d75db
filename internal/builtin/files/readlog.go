package files

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mentask-go/mentask/internal/limits"
)

// readLog records what each conversation has seen of each file, so that a write
// cannot discard lines that its author never saw.
type readLog struct {
	mu       sync.Mutex
	sessions map[string]map[string]*seenVersion
	order    []string // of sessions, the least recently used first
	kept     int      // bytes of text in all versions
	clock    int      // counts reads and writes
}

// seenVersion is the content of a file as a conversation last saw it.
type seenVersion struct {
	sum [sha256.Size]byte
	// text is kept, while there is room, to show what changed since.
	text  string
	whole bool
	// spans are the lines read, sorted and disjoint.
	spans []lineSpan
	// at is when it was last seen, by the log's clock.
	at int
}

type lineSpan struct{ first, last int }

// firstUnread is the first line that was not read.
func (s *seenVersion) firstUnread() int {
	if len(s.spans) == 0 || s.spans[0].first > 1 {
		return 1
	}
	return s.spans[0].last + 1
}

// touch marks a session as the most recently used, and drops the oldest if there are
// too many.
func (l *readLog) touch(session string) {
	l.order = append(slices.DeleteFunc(l.order, func(s string) bool { return s == session }), session)
	if len(l.order) > limits.RememberedSessions {
		l.drop(l.order[0])
	}
	if l.sessions == nil {
		l.sessions = map[string]map[string]*seenVersion{}
	}
	if l.sessions[session] == nil {
		l.sessions[session] = map[string]*seenVersion{}
	}
}

// version returns the entry for this content of a file. It replaces an entry for
// other content.
func (l *readLog) version(session, path string, data []byte, text string) *seenVersion {
	l.touch(session)
	l.clock++
	sum := sha256.Sum256(data)
	if old := l.sessions[session][path]; old != nil {
		if old.sum == sum {
			old.at = l.clock
			return old
		}
		l.kept -= len(old.text)
	}
	s := &seenVersion{sum: sum, at: l.clock}
	if len(text) <= limits.RememberedBytes/8 {
		if l.kept+len(text) > limits.RememberedBytes {
			l.dropTexts()
		}
		s.text, l.kept = text, l.kept+len(text)
	}
	l.sessions[session][path] = s
	return s
}

func (l *readLog) dropTexts() {
	for _, files := range l.sessions {
		for _, s := range files {
			s.text = ""
		}
	}
	l.kept = 0
}

func (l *readLog) drop(session string) {
	for _, s := range l.sessions[session] {
		l.kept -= len(s.text)
	}
	delete(l.sessions, session)
	l.order = slices.DeleteFunc(l.order, func(s string) bool { return s == session })
}

func (l *readLog) forget(session string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.drop(session)
}

// recordRead records that some of a file's lines were shown in full.
func (l *readLog) recordRead(session, path string, data []byte, text string, shown []lineSpan, lines int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.version(session, path, data, text)
	all := slices.Concat(s.spans, shown)
	slices.SortFunc(all, func(a, b lineSpan) int { return a.first - b.first })
	s.spans = nil
	for _, span := range all {
		if n := len(s.spans); n > 0 && span.first <= s.spans[n-1].last+1 {
			s.spans[n-1].last = max(s.spans[n-1].last, span.last)
		} else {
			s.spans = append(s.spans, span)
		}
	}
	s.whole = s.whole || s.firstUnread() > lines
}

// recordWrite records a change by the conversation itself. It knows the new content
// only if it knew the old: an edit does not reveal what someone else added.
func (l *readLog) recordWrite(session, path string, before, after []byte, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.sessions[session][path]
	if len(before) == 0 || s != nil && s.sum == sha256.Sum256(before) {
		l.version(session, path, after, text).whole = len(before) == 0 || s.whole
	}
}

// checkReplace returns an error unless the conversation has seen all of a file's
// current content.
func (l *readLog) checkReplace(session string, t *target, data []byte, text string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.sessions[session][t.abs]
	switch {
	case len(data) == 0:
		return nil
	case s == nil:
		return fmt.Errorf("%s exists and you have not read it; nothing was written. Read it first, or use edit_file", t.name)
	case s.sum != sha256.Sum256(data):
		changes := ""
		if s.text != "" {
			changes = "\n" + udiff.Unified("as you saw it", "now", withLF(s.text), withLF(text))
		}
		return fmt.Errorf("%s has changed since you read it; nothing was written. Read it again and keep those changes, or use edit_file%s", t.name, changes)
	case !s.whole:
		return fmt.Errorf("you have read only part of %s, and the rest would be lost; nothing was written. Use edit_file, or read on from offset %d", t.name, s.firstUnread())
	}
	return nil
}
