package inline

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/editor"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
)

// field takes a line of text.
type field struct {
	screen.Field
	placeholder string
	editor      editor.Editor
}

// Ask implements [screen.Screen].
func (s *Screen) Ask(ctx context.Context, f screen.Field) (string, error) {
	a, err := s.askLocked(ctx, f.Unasked, newField(f))
	return a.text, err
}

func newField(spec screen.Field) *field {
	f := &field{Field: spec}
	f.editor.Set(termtext.Clean(spec.Value))
	return f
}

func (f *field) key(_ *model, key tea.KeyPressMsg) *answer {
	switch {
	case key.String() == "enter":
		return &answer{text: strings.TrimSpace(f.editor.Text())}
	case key.Text != "":
		f.editor.Insert(textOf(key))
	default:
		f.editor.Key(key.String())
	}
	return nil
}

func (f *field) paste(text string) { f.editor.Insert(text) }

func (f *field) view(m *model, height int) frame {
	f.editor.Width, f.editor.Method = m.editor.Width, m.editor.Method
	shown := f.editor
	if f.Secret {
		shown.Set(strings.Repeat("•", min(len(f.editor.Text()), 24)))
	}
	view := frame{rows: m.titleRows(f.Title)}
	view.join(m.editorFrame(&shown, f.placeholder, height-len(view.rows)))
	return view
}
