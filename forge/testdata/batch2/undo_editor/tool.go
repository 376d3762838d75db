// Replays edits with undo and redo.
package undo_editor

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// editing commands
	Ops []string `json:"ops"`
}

type edit struct{ apply, revert func() }

type stack[T any] []T

func (s *stack[T]) push(v T) { *s = append(*s, v) }

func (s *stack[T]) pop() (v T, ok bool) {
	if n := len(*s); n > 0 {
		v, *s, ok = (*s)[n-1], (*s)[:n-1], true
	}
	return
}

func Run(ctx context.Context, in Input) ([]string, error) {

	var (
		buf          []rune
		done, undone stack[edit]
		states       []string
	)
	splice := func(at, n int, text []rune) edit {
		old := slices.Clone(buf[at : at+n])
		return edit{
			apply:  func() { buf = slices.Replace(buf, at, at+n, text...) },
			revert: func() { buf = slices.Replace(buf, at, at+len(text), old...) },
		}
	}
	for _, op := range in.Ops {
		switch f := strings.Fields(op); f[0] {
		case "undo":
			if e, ok := done.pop(); ok {
				e.revert()
				undone.push(e)
			}
		case "redo":
			if e, ok := undone.pop(); ok {
				e.apply()
				done.push(e)
			}
		default:
			at, _ := strconv.Atoi(f[1])
			e := splice(at, 0, []rune(f[2]))
			if f[0] == "del" {
				n, _ := strconv.Atoi(f[2])
				e = splice(at, n, nil)
			}
			e.apply()
			done.push(e)
			undone = nil
		}
		states = append(states, string(buf))
	}
	return states, nil
}
