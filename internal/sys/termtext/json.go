package termtext

import (
	"fmt"
	"strings"
	"unicode"
)

// JSON escapes, in encoded JSON, the characters that an encoder leaves as they
// are and a terminal obeys. The value stays the same.
func JSON(encoded string) string {
	obeyed := func(r rune) bool { return r >= 0x7F && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }
	if !strings.ContainsFunc(encoded, obeyed) {
		return encoded
	}
	var b strings.Builder
	for _, r := range encoded {
		if obeyed(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
