// Replaces, nests and rethrows panics.
package repanic_chain

import (
	"context"
	"fmt"
	"runtime"
)

type Input struct{ N int }

type P struct{ N int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	try := func(f func()) { defer func() { r := recover(); p(fmt.Sprintf("%T", r), r, recover()) }(); f() }
	try(func() { defer panic("second"); panic("first") })
	try(func() { defer func() { panic(P{recover().(P).N + 1}) }(); panic(P{in.N}) })
	try(func() { defer try(func() { panic("inner") }); panic("outer") })
	try(func() { var f func(); defer f(); p("registered") })
	try(func() { defer func() { _, ok := recover().(*runtime.PanicNilError); p(ok) }(); panic(nil) })
	try(func() { panic((*P)(nil)) })
	return out, nil
}
