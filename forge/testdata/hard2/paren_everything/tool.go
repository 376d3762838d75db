// Puts parentheses wherever the grammar allows them.
package paren_everything

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type T struct{ n (int) }

func (t *(T)) Inc() int  { (t).n++; return ((*t).n) }
func two() (int, string) { return 1, "a" }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var t (T)
	(t.n) = (len)("ab")
	(((*T).Inc)(&(t)))
	m := (map[(string)]([](int)))(nil)
	v, ok := (m["x"])
	var s string
	(_), (s) = (two())
	switch x := (any(t)).(type) {
	case (nil):
		p("nil")
	case (T):
		p(x)
	}
	for (t.n) = range 3 {
		(t.n)++
	}
	q := &(T{4})
	p(v, ok, s, t, (q.Inc)(), *(new)((int)), (<-chan (int))(nil) == (nil))
	return out, nil
}
