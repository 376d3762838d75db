// Uses pointer-method constraints and method expressions on type parameters.
package generic_ptr_constraint

import (
	"context"
	"fmt"
	"time"
)

type Input struct{ N int }

type Num int

func (n *Num) Set(s string)  { *n = Num(len(s)) }
func (n Num) String() string { return fmt.Sprintf("#%d", int(n)) }

type Emb struct{ Num }

func Parse[T any, P interface {
	*T
	Set(string)
}](ss ...string) []T {
	r := make([]T, len(ss))
	for i, s := range ss {
		P.Set(&r[i], s)
	}
	return r
}
func Show[T fmt.Stringer](x T) string { f, g := T.String, x.String; return f(x) + g() }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	n := Num(in.N)
	p(Parse[Num]("a", "bcd"), Parse[Emb]("xy"))
	p(Show(n), Show(&n), Show(Emb{2}), Show[fmt.Stringer](n), Show(time.Second))
	return out, nil
}
