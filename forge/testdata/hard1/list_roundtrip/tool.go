// Recovers user types and their methods from library containers.
package list_roundtrip

import (
	"container/list"
	"context"
	"fmt"
)

type Input struct{ N int }

type Sq int
type Ci struct{ R int }

func (s Sq) Area() int  { return int(s * s) }
func (c *Ci) Area() int { c.R++; return c.R }

type Stack struct{ list.List }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var s Stack
	for _, v := range []any{Sq(in.N), &Ci{1}, Ci{2}, 4, (*Ci)(nil), nil, []Sq{1}} {
		s.PushBack(v)
	}
	for e := s.Front(); e != nil; e = e.Next() {
		switch v := e.Value.(type) {
		case Sq, Ci:
			p("value", fmt.Sprintf("%T", v))
		case interface{ Area() int }:
			p("area", v == (*Ci)(nil) || v.Area() == 2)
		case nil:
			p("nil", v)
		default:
			p(fmt.Sprintf("%#v", v))
		}
	}
	return out, nil
}
