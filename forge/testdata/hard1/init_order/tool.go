// Initialises package variables by dependency through methods and closures.
package init_order

import (
	"context"
	"fmt"
)

type Input struct{ N int }

var trace []string

func note(s string, v int) int { trace = append(trace, s); return v }

type T struct{}

func (T) M() int { return c }

var a = note("a", T.M(T{})+b)
var b = note("b", func() int { return e }())
var c = note("c", 3)
var _ = note("blank", 0)
var d, e = pair()
var f, ok = map[int]int{1: c}[1]

func pair() (int, int) { return note("pair", 1), c * 2 }
func init()            { a *= 2; note("init1", 0) }
func init()            { a++; note("init2", 0) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	p(trace, a, b, c, d, e, f, ok)
	return out, nil
}
