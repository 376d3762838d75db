// Changes dynamic types by plain assignment between named and unnamed types.
package assignability_named

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type S []int
type Fn func() S
type St struct{ A int }

func (S) String() string            { return "S" }
func ret() S                        { return []int{1} }
func raw(s []int) any               { return s }
func two() ([]int, struct{ A int }) { return nil, St{1} }
func fwd() (S, St)                  { return two() }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var s S
	var t St
	s, t = two()
	var f Fn = ret
	c := make(chan S, 1)
	c <- []int{2}
	m := map[St]S{struct{ A int }{1}: []int{3}}
	p(fmt.Sprintf("%T %T %T %T %T %T", s, t, f, raw(s), s[:0], append(s, []int{1}...)), <-c, m, t == struct{ A int }{1})
	p(fwd())
	for _, s = range [][]int{{1}} {
		p(s)
	}
	return out, nil
}
