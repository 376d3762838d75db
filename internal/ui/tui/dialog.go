package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
)

func (s *session) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	s.screen.Show(func(t *transcript.Transcript) { t.Note(text) })
}

func (s *session) warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	s.screen.Show(func(t *transcript.Transcript) { t.Warn(text) })
}

func (s *session) table(title string, rows [][]string) {
	s.screen.Show(func(t *transcript.Transcript) { t.Table(title, rows) })
}

// pick returns the name of one of the options: the one typed, or else one chosen
// from a menu that opens on the current one.
func (s *session) pick(ctx context.Context, title, typed, current string, options []screen.Item) (string, error) {
	index := func(name string) int {
		return slices.IndexFunc(options, func(o screen.Item) bool { return strings.EqualFold(o.Name, name) })
	}
	if typed == "" {
		i, err := s.screen.Choose(ctx, screen.Menu{Title: title, Items: options, Selected: index(current)})
		if err != nil {
			return "", err
		}
		return options[i].Name, nil
	}
	if i := index(typed); i >= 0 {
		return options[i].Name, nil
	}
	var names []string
	for _, o := range options {
		names = append(names, o.Name)
	}
	return "", fmt.Errorf("%q is not one of: %s", typed, strings.Join(names, ", "))
}

func items(names ...string) []screen.Item {
	list := make([]screen.Item, len(names))
	for i, name := range names {
		list[i].Name = name
	}
	return list
}

// describedItems makes menu items from pairs of a name and a description.
func describedItems(pairs ...string) []screen.Item {
	var list []screen.Item
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, screen.Item{Name: pair[0], About: pair[1]})
	}
	return list
}

func rowsOf(list []screen.Item) [][]string {
	rows := make([][]string, len(list))
	for i, item := range list {
		rows[i] = []string{item.Name, item.About}
	}
	return rows
}

// askRequired asks for a line of text, and treats an empty answer as
// [screen.ErrDismissed].
func (s *session) askRequired(ctx context.Context, f screen.Field) (string, error) {
	text, err := s.screen.Ask(ctx, f)
	if text == "" {
		return "", cmp.Or(err, screen.ErrDismissed)
	}
	return text, nil
}
