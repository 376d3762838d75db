package snapshot

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mentask-go/mentask/internal/limits"
)

// Diff returns a unified diff of what a conversation's finished turns changed,
// less what was undone. If skip is not nil, it picks absolute paths to leave out.
func (h *History) Diff(conversation string, skip func(path string) bool) (string, error) {
	return h.diff(ofConversation(conversation, time.Time{}), skip)
}

func (h *History) diff(pick picker, skip func(path string) bool) (string, error) {
	var out strings.Builder
	err := h.withTurns(pick, func(records []*record) error {
		packs := packSet{}
		defer packs.close()
		for _, last := range compose(records) {
			for _, s := range append(last.earlier, last) {
				before, after, err := s.sides(packs)
				if err != nil {
					return s.failed(err)
				}
				if !s.Left && (skip == nil || !skip(h.abs(s.Path))) {
					out.WriteString(unified(h.show(s.Path), before, after))
				}
			}
		}
		return nil
	})
	return out.String(), err
}

// side is a state with its content, if that is text small enough to show.
type side struct {
	state
	text   string
	isText bool
}

func sideOf(s state, read func(state) ([]byte, error)) (side, error) {
	if s.Size > limits.UndoDiffBytes || s.Kind == opaque {
		return side{state: s}, nil
	}
	data, err := read(s)
	return side{s, string(data), bytes.IndexByte(data, 0) < 0}, err
}

func (s *step) sides(packs packSet) (before, after side, err error) {
	from := func(r *record) func(state) ([]byte, error) {
		return func(s state) ([]byte, error) {
			p, err := packs.of(r)
			if err != nil {
				return nil, err
			}
			return p.read(s)
		}
	}
	if before, err = sideOf(s.Before, from(s.first)); err == nil {
		after, err = sideOf(s.After, from(s.last))
	}
	return before, after, err
}

func unified(path string, before, after side) string {
	if !before.hasContent() && !after.hasContent() {
		return ""
	}
	path = strings.TrimPrefix(path, "/")
	from, to := "a/"+path, "b/"+path
	if before.Kind == absent || before.Kind == folder {
		from = "/dev/null"
	} else if after.Kind == absent || after.Kind == folder {
		to = "/dev/null"
	}
	switch {
	case before.same(after.state):
		return fmt.Sprintf("Owner or attributes of %s differ\n", path)
	case before.Kind == after.Kind && before.Sum == after.Sum:
		return fmt.Sprintf("Mode of %s: %04o to %04o\n", path, before.Mode, after.Mode)
	case !before.isText || !after.isText:
		return fmt.Sprintf("Binary or large files %s and %s differ\n", from, to)
	case before.text == after.text:
		return fmt.Sprintf("--- %s\n+++ %s\n", from, to)
	}
	return udiff.Unified(from, to, before.text, after.text)
}
