package editor

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestKeys(t *testing.T) {
	for _, tc := range []struct{ text, keys, want string }{
		{"a👩‍👩‍👧b", "left backspace", "a|b"},
		{"e\u0301🇯🇵", "home delete", "|🇯🇵"},
		{"春の川", "left left right", "春の|川"},
		{"one two  ", "ctrl+w", "one |"},
		{"one two", "alt+b ctrl+k home ctrl+y", "two|one "},
		{"a\nb", "ctrl+u ctrl+u", "a|"},
		{"春の川\nabc", "up", "春|の川\nabc"},
		{"ab\n\ncd", "up up down down", "ab\n\n|cd"},
		{"", "backspace delete left right ctrl+w ctrl+k", "|"},
	} {
		e := Editor{Width: 20}
		e.Set(tc.text)
		for key := range strings.FieldsSeq(tc.keys) {
			e.Key(key)
		}
		if e.Insert("|"); e.Text() != tc.want {
			t.Errorf("%q after %s: got %q, want %q", tc.text, tc.keys, e.Text(), tc.want)
		}
	}
}

func TestViewWrapsAtWordsAndCountsCells(t *testing.T) {
	e := Editor{Width: 12, Method: ansi.GraphemeWidth}
	e.Set("春の川 바다 ok👩‍👩‍👧")
	v := e.View(5)
	if want := []string{"春の川 ", "바다 ok👩‍👩‍👧"}; !slices.Equal(v.Rows, want) || v.X != 9 || v.Y != 1 || v.Cut {
		t.Errorf("got %+v", v)
	}
}

func TestCaretStaysInView(t *testing.T) {
	inputs := []string{"a", " ", "\n", "\t", "春", "👩‍👩‍👧", "\u0301", "long-unbroken-word",
		"left", "right", "up", "down", "home", "end", "backspace", "delete", "ctrl+w", "ctrl+k", "ctrl+y"}
	rapid.Check(t, func(t *rapid.T) {
		e := Editor{Width: rapid.IntRange(8, 30).Draw(t, "width")}
		for _, input := range rapid.SliceOfN(rapid.SampledFrom(inputs), 0, 60).Draw(t, "inputs") {
			if !e.Key(input) && input != "up" && input != "down" {
				e.Insert(input)
			}
			v := e.View(3)
			if !utf8.ValidString(e.Text()) || len(v.Rows) > 3 || v.Y >= len(v.Rows) || v.X >= e.Width {
				t.Fatalf("%q gives %+v", e.Text(), v)
			}
		}
	})
}
