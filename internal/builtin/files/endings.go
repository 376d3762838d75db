package files

import (
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// view is text as the model sees it, with every line ending in "\n". Raw has the
// file's own endings.
type view struct {
	raw, text string
	// crlfAt holds the offset in text of each "\n" that is "\r\n" in raw.
	crlfAt []int
}

func newView(raw string) view {
	v := view{raw: raw, text: withLF(raw)}
	for at := 0; len(v.crlfAt) < len(raw)-len(v.text); at += 2 {
		at += strings.Index(raw[at:], "\r\n")
		v.crlfAt = append(v.crlfAt, at-len(v.crlfAt))
	}
	return v
}

// rawOffset never points between "\r" and "\n".
func (v view) rawOffset(offset int) int { return offset + sort.SearchInts(v.crlfAt, offset) }

// replacement puts text in place of a span of a view.
type replacement struct {
	start, end int
	text       string
}

// apply returns the raw text with the replacements, which are in order. All
// other bytes stay. Within a span, lines that did not change keep their
// endings, and a new line ends like the one that it replaces or comes before.
func (v view) apply(changes []replacement) string {
	mixed := len(v.crlfAt) > 0 && len(v.crlfAt) < strings.Count(v.text, "\n")
	var out strings.Builder
	done, ends := 0, endings{raw: v.raw, next: -1}
	put := func(c replacement) {
		start, end := v.rawOffset(c.start), v.rawOffset(c.end)
		out.WriteString(v.raw[done:start])
		at := start
		for line := range strings.Lines(c.text) {
			if body, ok := strings.CutSuffix(line, "\n"); ok && !strings.HasSuffix(body, "\r") {
				line = body + ends.from(at)
			}
			out.WriteString(line)
			if i := strings.IndexByte(v.raw[at:end], '\n'); i >= 0 && at+i+1 < end {
				at += i + 1
			}
		}
		done = end
	}
	for _, c := range changes {
		if !mixed {
			put(c)
			continue
		}
		for _, e := range udiff.Lines(v.text[c.start:c.end], c.text) {
			put(replacement{c.start + e.Start, c.start + e.End, e.New})
		}
	}
	out.WriteString(v.raw[done:])
	return out.String()
}

// endings finds the line ending at an offset. Each offset must be at or after the
// one before.
type endings struct {
	raw    string
	next   int
	ending string
}

// from returns the first ending at or after offset, or else the text's last.
func (e *endings) from(offset int) string {
	if offset <= e.next {
		return e.ending
	}
	var at int
	if i := strings.IndexByte(e.raw[offset:], '\n'); i >= 0 {
		at, e.next = offset+i, offset+i
	} else {
		at, e.next = strings.LastIndexByte(e.raw, '\n'), len(e.raw)
	}
	if e.ending = "\n"; at > 0 && e.raw[at-1] == '\r' {
		e.ending = "\r\n"
	}
	return e.ending
}
