// Package markdown renders Markdown while it arrives. It follows the block
// structure itself, a line at a time, so that each line is finished once and the
// cost stays linear. Goldmark parses what is inside a line.
package markdown

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

// Stream renders one document. Its input must be free of control characters.
type Stream struct {
	// Width is the terminal's, and may change between calls.
	Width int

	theme   *theme.Theme
	inline  *inline
	partial string   // the line that has not ended yet
	fence   *fence   // the open code block
	table   []string // the rows of the open table
	out     []string
	started bool // a row has been finished
	gap     bool // a blank row is owed before the next
}

// NewStream starts a document.
func NewStream(t *theme.Theme, width int) *Stream {
	return &Stream{Width: width, theme: t, inline: &inline{theme: t}}
}

// Write takes the next fragment and returns the rows that it finished.
func (s *Stream) Write(fragment string) []string {
	for {
		line, rest, ended := strings.Cut(fragment, "\n")
		s.partial += line
		if !ended {
			break
		}
		s.line(s.partial)
		s.partial, fragment = "", rest
	}
	if len(s.partial) > limits.UnfinishedLineBytes && s.fence == nil {
		if i := strings.LastIndexByte(fragment, ' '); i >= 0 {
			s.line(s.partial[:len(s.partial)-len(fragment)+i])
			s.partial = fragment[i+1:]
		}
	}
	return s.take()
}

// Close ends the document and returns its last rows.
func (s *Stream) Close() []string {
	if s.partial != "" {
		s.line(s.partial)
		s.partial = ""
	}
	s.endTable()
	if s.fence != nil {
		s.emit(s.fence.flush(s.theme)...)
		s.fence = nil
	}
	return s.take()
}

// Pending returns the unfinished rows as they would look if the document ended
// here.
func (s *Stream) Pending() []string {
	draft := *s
	if over := len(s.partial) - 2*limits.UnfinishedLineBytes; over > 0 {
		draft.partial = strings.ToValidUTF8(s.partial[over:], "")
	}
	if s.fence != nil {
		open := *s.fence
		open.lines, open.printed = append([]string(nil), open.lines[open.printed:]...), 0
		draft.fence = &open
	}
	draft.table = append([]string(nil), s.table...)
	if n := len(s.table); n > 2+limits.CodeChunkLines {
		draft.table = append(draft.table[:2], s.table[n-limits.CodeChunkLines:]...)
	}
	return draft.Close()
}

func (s *Stream) take() []string {
	out := s.out
	s.out = nil
	return out
}

func (s *Stream) emit(rows ...string) {
	if len(rows) == 0 {
		return
	}
	if s.gap && s.started {
		s.out = append(s.out, "")
	}
	s.gap, s.started = false, true
	s.out = append(s.out, rows...)
}

func (s *Stream) line(line string) {
	if s.fence != nil {
		s.codeLine(line)
		return
	}
	line = theme.Untab(line)
	body := strings.TrimSpace(line)
	if strings.HasPrefix(body, "|") {
		s.tableRow(body)
		return
	}
	s.endTable()
	indent := len(line) - len(strings.TrimLeft(line, " "))
	if s.fence = openFence(body, indent); s.fence != nil {
		s.emit(s.theme.Dim.Render(body))
		return
	}
	switch {
	case body == "":
		s.gap = true
	case isRule(body):
		s.emit(s.theme.Dim.Render(strings.Repeat("─", min(s.Width, 24))))
	default:
		s.emit(s.prose(strings.Repeat(" ", min(indent, s.Width/2)), body)...)
	}
}

func (s *Stream) codeLine(line string) {
	if s.fence.closedBy(line) {
		s.emit(s.fence.flush(s.theme)...)
		s.emit(s.theme.Dim.Render(strings.TrimSpace(line)))
		s.fence = nil
	} else if s.fence.add(line) >= limits.CodeChunkLines {
		s.emit(s.fence.flush(s.theme)...)
	}
}

// prose renders a heading, a list item, a quotation or a line of a paragraph.
func (s *Stream) prose(margin, body string) []string {
	width := min(s.Width, limits.ProseColumns)
	for depth := 0; strings.HasPrefix(body, ">") && depth < 4; depth++ {
		margin += s.theme.Dim.Render("│") + " "
		body = strings.TrimSpace(body[1:])
	}
	word, rest, _ := strings.Cut(body, " ")
	if word != "" && len(word) <= 6 && strings.Trim(word, "#") == "" {
		style := s.theme.Bold
		if len(word) <= 2 {
			style = s.theme.Title
		}
		s.gap = true
		return theme.Hang(margin, margin, style.Render(ansi.Strip(s.inline.render(rest))), width)
	}
	marker := listMarker(word)
	if marker == "" || rest == "" {
		return theme.Hang(margin, margin, s.inline.render(body), width)
	}
	under := strings.Repeat(" ", ansi.StringWidth(marker)+1)
	return theme.Hang(margin+s.theme.Dim.Render(marker)+" ", margin+under, s.inline.render(rest), width)
}

// listMarker returns how the first word of a list item is drawn, or "" for any
// other word.
func listMarker(word string) string {
	if word == "-" || word == "*" || word == "+" {
		return "•"
	}
	if end := strings.TrimLeft(word, "0123456789"); end != word && (end == "." || end == ")") {
		return word
	}
	return ""
}

func isRule(body string) bool {
	return len(body) >= 3 && strings.ContainsAny(body[:1], "-*_") && strings.Trim(body, body[:1]+" ") == ""
}
