// Recovers the run-time errors of iterators that break the protocol.
package iter_misbehaving

import (
	"context"
	"fmt"
	"iter"
)

type Input struct{ N int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	try := func(f func()) { defer func() { p(recover()) }(); f() }
	var saved func(int) bool
	try(func() {
		for range func(y func() bool) { y(); y() } {
			break
		}
	})
	try(func() {
		for v := range func(y func(int) bool) { saved = y } {
			p(v)
		}
		saved(1)
	})
	try(func() {
		for range func(y func() bool) { defer func() { recover() }(); y() } {
			panic("body")
		}
	})
	try(func() {
		for range iter.Seq[int](nil) {
		}
	})
	return out, nil
}
