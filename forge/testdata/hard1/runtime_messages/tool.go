// Prints recovered run-time errors.
package runtime_messages

import (
	"context"
	"fmt"
	"runtime"
)

type Input struct{ N int }

type T struct{ X int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	try := func(f func()) { defer func() { r := recover(); _, ok := r.(runtime.Error); p(ok, r) }(); f() }
	s, n := make([]int, 2), in.N
	try(func() { s[n] = 1 })
	try(func() { _ = s[n:] })
	try(func() { _ = s[:1:n] })
	try(func() { _ = "ab"[n] })
	try(func() { _ = 1 % (n - 3) })
	try(func() { _ = make([]T, -n) })
	try(func() { var m map[T]int; m[T{}]++ })
	try(func() { var t *T; _ = t.X })
	try(func() { _ = any(T{}).(*T) })
	try(func() { _ = any(T{}).(error) })
	try(func() { _ = map[any]int{s: 1} })
	try(func() { c := make(chan T); close(c); c <- T{} })
	return out, nil
}
