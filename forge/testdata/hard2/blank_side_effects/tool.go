// Keeps the panics of expressions whose values are dropped.
package blank_side_effects

import (
	"context"
	"fmt"
)

type Input struct{ N int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	try := func(f func()) { defer func() { p(recover()) }(); f() }
	var a any = []int{}
	var s []int
	z := in.N - 3
	try(func() { _ = a == a })
	try(func() { var _ = s[z] })
	try(func() { _, _ = 1, 1/z })
	try(func() {
		switch a.(string) {
		}
	})
	try(func() { _ = [1]int(s) })
	try(func() { delete(map[any]int{}, any(z)); _ = map[any]int(nil)[z] })
	try(func() { _ = struct{ _ int }{s[1]} })
	try(func() {
		if s[2] > 0 {
		}
	})
	try(func() { close((chan int)(nil)) })
	try(func() { _ = make(chan int, z-1) })
	return out, nil
}
