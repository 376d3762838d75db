package transcript

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/markdown"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

// reply is a run of text or of reasoning that is streaming in.
type reply struct {
	kind    event.Type
	cleaner termtext.Cleaner
	stream  *markdown.Stream // nil for reasoning that is not printed
	thought string           // the latest of that reasoning
	printed bool

	// pending caches the unfinished rows at pendingWidth, since frames are drawn more
	// often than fragments arrive.
	pending      []string
	pendingWidth int
}

func (t *Transcript) fragment(e event.Event) {
	if t.reply != nil && t.reply.kind != e.Type {
		t.endReply()
	}
	if t.reply == nil {
		t.reply = &reply{kind: e.Type}
		if e.Type == event.Text || t.ShowReasoning {
			t.reply.stream = markdown.NewStream(t.Theme, t.Width)
		}
	}
	r := t.reply
	text := r.cleaner.Clean(e.Text)
	if r.stream == nil {
		r.thought = tail(r.thought + text)
		return
	}
	r.stream.Width, r.pendingWidth = t.Width, 0
	r.print(t, r.stream.Write(text))
}

func (t *Transcript) endReply() {
	if r := t.reply; r != nil && r.stream != nil {
		r.print(t, append(r.stream.Write(r.cleaner.Flush()), r.stream.Close()...))
	}
	t.reply = nil
}

// discard drops a failed attempt. Rows in the scrollback cannot be erased, so a note
// follows them.
func (t *Transcript) discard() {
	if t.reply != nil && t.reply.printed {
		t.Note("The reply above broke off and was dropped.")
	}
	t.reply = nil
}

func (r *reply) print(t *Transcript, rows []string) {
	switch {
	case len(rows) == 0:
	case r.printed:
		t.rows = append(t.rows, r.styled(t, rows)...)
		t.last = paragraph
	default:
		t.Print(r.styled(t, rows)...)
		r.printed = true
	}
}

func (r *reply) live(t *Transcript) []string {
	if r.stream == nil {
		thought := strings.TrimSpace(r.thought)
		thought = termtext.Line(thought[strings.LastIndexByte(thought, '\n')+1:])
		if thought == "" {
			return nil
		}
		return theme.Last(theme.Hang("", "", t.Theme.DimItalic.Render(thought), t.Width), 2)
	}
	if r.pendingWidth != t.Width {
		r.stream.Width = t.Width
		r.pending, r.pendingWidth = r.styled(t, r.stream.Pending()), t.Width
	}
	return r.pending
}

func (r *reply) styled(t *Transcript, rows []string) []string {
	if r.kind == event.Reasoning {
		for i, row := range rows {
			rows[i] = theme.Paint(t.Theme.DimItalic, ansi.Strip(row))
		}
	}
	return rows
}
