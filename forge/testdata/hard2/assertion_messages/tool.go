// Prints the errors of failed type assertions.
package assertion_messages

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"runtime"
)

type Input struct{ N int }

type I interface{ M() }
type T struct{}

func (T) M() {}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	try := func(f func()) { defer func() { e, ok := recover().(*runtime.TypeAssertionError); p(ok, e) }(); f() }
	var none I
	var some I = T{}
	try(func() { _ = none.(T) })
	try(func() { _ = none.(any) })
	try(func() { _ = some.(*T) })
	try(func() { _ = some.(io.ReadCloser) })
	try(func() {
		_ = some.(interface {
			M()
			hidden()
		})
	})
	try(func() { type T struct{}; _ = any(some).(T) })
	try(func() { _ = io.EOF.(*fs.PathError) })
	return out, nil
}
