// Recovers from functions reached through variables, fields and iterators.
package recover_indirect

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

type Input struct{ N int }

type H struct{ f func() }

var got any

func catch()              { got = recover() }
func variadic(...int) int { got = recover(); return 0 }

type G[T any] struct{}

func (*G[T]) Catch() { got = recover() }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	try := func(f func()) { got = nil; defer func() { r := recover(); p(got, r) }(); f() }
	try(func() { h := H{catch}; defer h.f(); panic(1) })
	try(func() { defer any(catch).(func())(); panic(2) })
	try(func() { defer variadic(1, 2); panic(3) })
	try(func() { defer func() func() { return catch }()(); panic(4) })
	try(func() { defer func() { catch() }(); panic(5) })
	try(func() { defer func() { defer recover() }(); panic(6) })
	try(func() { defer func() { defer catch() }(); panic(7) })
	try(func() { defer new(G[int]).Catch(); panic(8) })
	try(func() { defer sync.OnceFunc(catch)(); panic(9) })
	try(func() {
		for range slices.Values([]int{1}) {
			defer catch()
		}
		panic(10)
	})
	return out, nil
}
