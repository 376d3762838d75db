// Shows which calls of recover stop a panic.
package recover_depth

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type R struct{ got *any }

func (r R) Catch()        { *r.got = recover() }
func helper() any         { return recover() }
func catch[T any](dst *T) { *dst, _ = recover().(T) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var got any
	try := func(f func()) { got = nil; defer func() { r := recover(); p(got, r) }(); f() }
	try(func() { defer R{&got}.Catch(); panic(1) })
	try(func() { defer func() { got = helper() }(); panic(2) })
	try(func() { var i interface{ Catch() } = &struct{ R }{R{&got}}; defer i.Catch(); panic(3) })
	try(func() { f := R{&got}.Catch; defer f(); panic(4) })
	try(func() { defer catch(&got); panic(5) })
	try(func() { defer recover(); panic(6) })
	try(func() { defer R.Catch(R{&got}); panic(7) })
	return out, nil
}
