// Package termtext makes text from models, tools and files safe to write to a
// terminal. [Clean] and [Cleaner] drop what a terminal would obey; [Reveal]
// shows it instead, for text that someone is asked to approve.
package termtext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean drops escape sequences, control characters and bidirectional overrides
// from s. Newlines and tabs stay. A carriage return ends the line instead of
// overwriting it, and invalid UTF-8 becomes U+FFFD.
func Clean(s string) string {
	var c Cleaner
	return c.Clean(s) + c.Flush()
}

// Line is [Clean] for text that must stay on one line: each run of white space
// becomes one space.
func Line(s string) string {
	return strings.Join(strings.Fields(Clean(s)), " ")
}

// Reveal drops nothing. It spells out, as in ‹1B› or ‹U+202E›, each character
// that a terminal would obey or a reader could not see. Newlines and tabs stay.
func Reveal(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n' || r == '\t' || r == ' ':
			b.WriteRune(r)
		case size == 1 && (r == utf8.RuneError || unicode.IsControl(r)):
			fmt.Fprintf(&b, "‹%02X›", s[0])
		case invisible(r):
			fmt.Fprintf(&b, "‹%U›", r)
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// invisible reports whether r draws nothing, or passes for a plain space.
func invisible(r rune) bool {
	const brailleBlank = 0x2800
	return r >= utf8.RuneSelf && (r == brailleBlank || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Z,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point))
}

type state uint8

const (
	text         state = iota
	afterCR            // a newline that follows is the same line end
	escape             // after ESC
	intermediate       // inside a two-part sequence such as ESC ( B
	control            // inside ESC [
	payload            // inside a string such as ESC ] … BEL
)

// Cleaner is [Clean] for text that arrives in chunks, which may split a
// sequence or a character. The zero value is ready to use.
type Cleaner struct {
	state   state
	partial string // the first bytes of a character
}

// Clean returns the safe text of the next chunk.
func (c *Cleaner) Clean(chunk string) string {
	s := c.partial + chunk
	c.partial = ""
	var b strings.Builder
	b.Grow(len(s))
	for len(s) > 0 {
		if !utf8.FullRuneInString(s) {
			c.partial = s
			break
		}
		r, size := utf8.DecodeRuneInString(s)
		s = s[size:]
		if !c.swallows(r) {
			c.emit(&b, r)
		}
	}
	return b.String()
}

// Flush ends the text and makes the Cleaner ready for another.
func (c *Cleaner) Flush() string {
	var b strings.Builder
	for range len(c.partial) {
		if !c.swallows(utf8.RuneError) {
			b.WriteRune(utf8.RuneError)
		}
	}
	*c = Cleaner{}
	return b.String()
}

// swallows reports whether r is part of the sequence under way. A sequence
// never runs past the end of its line, so an unfinished one hides little.
func (c *Cleaner) swallows(r rune) bool {
	was := c.state
	c.state = text
	switch {
	case was == text:
		return false
	case was == afterCR:
		return r == '\n'
	case was == payload:
		if r == '\n' || r == 0x1b {
			return false
		}
		if r != '\a' && r != 0x9c {
			c.state = payload
		}
	case r < ' ' || r > '~':
		return false
	case was == escape && r == '[', was == control && r < '@':
		c.state = control
	case was == escape && strings.ContainsRune("]PX^_", r):
		c.state = payload
	case was != control && r < '0':
		c.state = intermediate
	}
	return true
}

func (c *Cleaner) emit(b *strings.Builder, r rune) {
	switch {
	case r == 0x1b:
		c.state = escape
	case r == '\r':
		c.state = afterCR
		b.WriteByte('\n')
	case r == '\n' || r == '\t':
		b.WriteRune(r)
	case r == '\u2028' || r == '\u2029':
		b.WriteByte('\n')
	case unicode.IsControl(r), r >= '\u202a' && r <= '\u202e', r >= '\u2066' && r <= '\u2069':
	default:
		b.WriteRune(r)
	}
}
