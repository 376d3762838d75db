// Prints values whose formatting methods panic or have nil receivers.
package gostringer_panics

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type G struct{ N int }

func (g *G) GoString() string { return fmt.Sprintf("G(%d)", g.N) }

type Bad int

func (Bad) String() string { panic("boom") }

type Two int

func (Two) String() string { return "string" }
func (Two) Error() string  { return "error" }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	p(fmt.Sprintf("%#v %#v %#v %#v", G{1}, &G{2}, (*G)(nil), []*G{{3}, nil}))
	p(fmt.Sprintf("%v %d %s", Bad(1), Bad(2), []Bad{3}))
	p(fmt.Sprintf("%v %x %q %d %#v %t", Two(1), Two(1), Two(1), Two(1), Two(1), Two(1)))
	p(fmt.Sprintf("%d"[:in.N-1], 1, Two(2), G{}))
	return out, nil
}
