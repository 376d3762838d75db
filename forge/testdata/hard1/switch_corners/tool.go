// Exercises fallthrough, lazy cases and mixed interface comparisons.
package switch_corners

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type N int

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	f := func(n int) int { p("eval", n); return n }
	switch x := f(in.N); x {
	case f(1), f(2):
		p("low")
	default:
		p("default")
		fallthrough
	case f(4):
		x := "shadow"
		p(x)
		fallthrough
	case f(5):
	}
	for _, v := range []any{1, N(1), 1.0, 'a', nil, [1]N{1}} {
		switch v {
		case N(1):
			p("N")
		case 1, 97:
			p("int")
		case nil, [1]N{1}:
			p("nil or array")
		default:
			p("other")
		}
	}
	return out, nil
}
