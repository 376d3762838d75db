package inline

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
)

// picker is a menu that narrows as the user types.
type picker struct {
	query *field
	list
}

// Choose implements [screen.Screen].
func (s *Screen) Choose(ctx context.Context, menu screen.Menu) (int, error) {
	a, err := s.askLocked(ctx, menu.Unasked, newPicker(menu))
	return a.index, err
}

func newPicker(menu screen.Menu) *picker {
	p := &picker{query: newField(screen.Field{Title: menu.Title}), list: list{items: menu.Items}}
	p.query.placeholder = "type to filter · esc closes"
	p.filter("", rankWords)
	p.selected = max(menu.Selected, 0)
	return p
}

func (p *picker) key(m *model, key tea.KeyPressMsg) *answer {
	switch name := key.String(); {
	case p.move(name):
	case name == "ctrl+r":
		p.move("down")
	case name == "enter" || name == "tab":
		if len(p.matches) > 0 {
			return &answer{index: p.matches[p.selected]}
		}
	default:
		p.query.key(m, key)
		p.filter(p.query.editor.Text(), rankWords)
	}
	return nil
}

func (p *picker) paste(text string) {
	p.query.paste(text)
	p.filter(p.query.editor.Text(), rankWords)
}

func (p *picker) view(m *model, height int) frame {
	f := p.query.view(m, 1)
	f.add(p.rows(m.theme, m.width, max(min(limits.MenuRows+1, height-len(f.rows)), 1))...)
	if len(p.matches) == 0 {
		f.add(m.theme.Dim.Render("  nothing matches"))
	}
	return f
}
