package files

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"

	"github.com/mentask-go/mentask/internal/limits"
)

// storedVersion is a [seenVersion] as it is stored: without the file's text.
type storedVersion struct {
	Path  string   `json:"path"`
	Sum   []byte   `json:"sha256"`
	Whole bool     `json:"whole,omitempty"`
	Lines [][2]int `json:"lines,omitempty"`
}

// Record returns what a conversation has read, for [Files.Restore] in another
// process. It returns "" if it has read nothing.
func (f *Files) Record(session string) string {
	f.seen.mu.Lock()
	defer f.seen.mu.Unlock()
	seen := f.seen.sessions[session]
	if len(seen) == 0 {
		return ""
	}
	latestLast := slices.SortedFunc(maps.Keys(seen), func(a, b string) int { return seen[a].at - seen[b].at })
	var record []storedVersion
	for _, path := range latestLast[max(0, len(seen)-limits.RecordedReads):] {
		s := seen[path]
		r := storedVersion{Path: path, Sum: s.sum[:], Whole: s.whole}
		for _, span := range s.spans {
			r.Lines = append(r.Lines, [2]int{span.first, span.last})
		}
		record = append(record, r)
	}
	data, _ := json.Marshal(record) // these types always encode
	return string(data)
}

// Restore replaces what a conversation has read with a [Files.Record]. What is
// damaged there counts as unread.
func (f *Files) Restore(session, record string) {
	var reads []storedVersion
	if json.Unmarshal([]byte(record), &reads) != nil {
		reads = nil
	}
	l := &f.seen
	l.mu.Lock()
	defer l.mu.Unlock()
	l.drop(session)
	l.touch(session)
	for _, r := range reads {
		if len(r.Sum) != sha256.Size {
			continue
		}
		l.clock++
		s := &seenVersion{sum: [sha256.Size]byte(r.Sum), whole: r.Whole, at: l.clock}
		for _, span := range r.Lines {
			s.spans = append(s.spans, lineSpan{span[0], span[1]})
		}
		l.sessions[session][r.Path] = s
	}
}
