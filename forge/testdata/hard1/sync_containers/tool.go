// Stores look-alike user types in sync.Map, atomic.Value and a Pool.
package sync_containers

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
)

type Input struct{ N int }

type A int
type B int

func (a A) String() string { return "A" }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var m sync.Map
	for i, k := range []any{A(1), B(1), 1, [1]A{1}, [1]B{1}, fmt.Stringer(A(1))} {
		p(m.LoadOrStore(k, i))
	}
	pool := sync.Pool{New: func() any { return A(7) }}
	p(pool.Get().(fmt.Stringer).String())
	var v atomic.Value
	v.Store(A(1))
	p(v.CompareAndSwap(A(1), A(2)), v.Load() == A(2), v.Load() == any(2))
	defer func() { p(recover()) }()
	v.Store(B(1))
	return out, nil
}
