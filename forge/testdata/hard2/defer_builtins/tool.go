// Defers builtins and library methods with early-bound arguments.
package defer_builtins

import (
	"context"
	"fmt"
	"strings"
)

type Input struct{ N int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	m, s, c := map[int]int{1: 1, 2: 2}, []int{1, 2, 3}, make(chan int)
	z := []int{5}
	var b strings.Builder
	func() {
		k, src := 1, []int{7, 8}
		defer delete(m, k)
		defer copy(s, src)
		defer close(c)
		defer clear(z)
		for i := range 3 {
			defer b.WriteByte(byte('a' + i + k))
		}
		defer fmt.Fprint(&b, []any{k, src}...)
		k, src[0], src = 2, 70, nil
	}()
	_, open := <-c
	p(m, s, open, z, b.String())
	return out, nil
}
