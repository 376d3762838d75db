// Indexes, slices and allocates with every integer type.
package index_types

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type U uint8

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	try := func(f func()) { defer func() { p(recover()) }(); f() }
	s := make([]int, U(4), uint64(in.N+3))
	var arr [256]int
	u, neg, huge := U(255), int8(-in.N), uint64(1)<<63
	arr[u], arr[u+1] = 1, 2
	p(arr[255], arr[0], len(s[U(1):int64(5):uintptr(6)]), "abc"[u/100], s[2.0])
	try(func() { s[neg]++ })
	try(func() { p(s[huge]) })
	try(func() { p(s[in.N : u/200]) })
	try(func() { p("abc"[:u]) })
	try(func() { p(make([]int, in.N, u/200)) })
	return out, nil
}
