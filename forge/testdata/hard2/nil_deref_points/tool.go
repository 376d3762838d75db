// Finds where nil embedded pointers and interfaces panic.
package nil_deref_points

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type In struct{ X int }

func (i *In) P() bool { return i == nil }
func (In) V()         {}

type Out struct {
	*In
	fmt.Stringer
}
type Val struct {
	pad int
	In
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	try := func(f func()) { defer func() { p(recover() != nil) }(); f() }
	var o Out
	var v *Val
	var a *[2]int
	try(func() { p(o.P()) })
	try(func() { o.V() })
	try(func() { _ = &o.X })
	try(func() { _ = o.Stringer.String })
	try(func() { p(v.P()) })
	try(func() { _ = &*v })
	try(func() { _ = *v })
	try(func() { _ = a[:] })
	try(func() { f := any(o).(fmt.Stringer).String; p("bound"); f() })
	try(func() { defer o.Stringer.String(); p("unreached") })
	return out, nil
}
