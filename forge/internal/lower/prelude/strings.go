package prelude

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These are not generic. They stand in only where a loop ranges over the call,
// so that its body can be inlined. Each iterator is then used once.

// StringsLines is strings.Lines.
func StringsLines(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := s; rest != ""; {
			end := strings.IndexByte(rest, '\n') + 1
			if end == 0 {
				end = len(rest)
			}
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// BytesLines is bytes.Lines.
func BytesLines(s []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := s; len(rest) > 0; {
			end := bytes.IndexByte(rest, '\n') + 1
			if end == 0 {
				end = len(rest)
			}
			if !yield(rest[:end:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// StringsSplitSeq is strings.SplitSeq.
func StringsSplitSeq(s, sep string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest, more := s, s != "" || sep != ""; more; {
			var part string
			if sep == "" {
				_, size := utf8.DecodeRuneInString(rest)
				part, rest, more = rest[:size], rest[size:], size < len(rest)
			} else {
				part, rest, more = strings.Cut(rest, sep)
			}
			if !yield(part) {
				return
			}
		}
	}
}

// StringsFieldsSeq is strings.FieldsSeq.
func StringsFieldsSeq(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := strings.TrimLeftFunc(s, unicode.IsSpace); rest != ""; {
			end := strings.IndexFunc(rest, unicode.IsSpace)
			if end < 0 {
				end = len(rest)
			}
			if !yield(rest[:end]) {
				return
			}
			rest = strings.TrimLeftFunc(rest[end:], unicode.IsSpace)
		}
	}
}
