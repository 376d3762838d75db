package stall

import (
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
)

const (
	checkEvery = 256  // bytes between two looks at the text
	probe      = 64   // bytes of the ending that are looked for earlier on
	longest    = 4096 // bytes of the longest passage that can be seen to repeat
	// A loop is at least this long. Code and data repeat honestly, so inside a
	// fence it takes more.
	proseSpan, codeSpan = 1000, 16000
)

// Stream collects streamed text and notices when it goes round in circles.
// The zero value is ready.
type Stream struct {
	strings.Builder
	// Shortest, if set, is how many bytes a loop must have at the least.
	Shortest int

	checked int
	// fences counts the code fences before the offset counted.
	fences, counted int
}

// Loops adds a fragment and reports whether the text now ends in a loop.
func (s *Stream) Loops(fragment string) bool {
	s.WriteString(fragment)
	if s.Len()-s.checked < checkEvery {
		return false
	}
	unseen := s.checked
	s.checked = s.Len()
	text := s.String()
	// Count whole lines only, so that a fence split over fragments is seen once.
	if end := strings.LastIndexByte(text[unseen:], '\n'); end >= 0 {
		s.fences += strings.Count(text[s.counted:unseen+end], "```")
		s.counted = unseen + end
	}

	window := text[max(0, len(text)-longest-probe) : len(text)-1]
	at := strings.LastIndex(window, text[len(text)-probe:])
	if at < 0 {
		return false
	}
	period := len(window) + 1 - probe - at
	need := max(proseSpan, s.Shortest, period*limits.StallStop)
	if s.fences%2 == 1 {
		need = max(need, codeSpan)
	}
	return len(text) >= need && text[len(text)-need+period:] == text[len(text)-need:len(text)-period]
}
