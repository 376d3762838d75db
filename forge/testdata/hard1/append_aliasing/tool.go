// Tracks sharing through append, copy, clear and full slices.
package append_aliasing

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type B []byte

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	a := make([]int, 3, 6)
	b, c := append(a, 1), append(a, 2)
	d := append(a[:1:1], 9)
	p(a, b, c, d, a[:5], cap(a[2:3:4]))
	s := []int{1, 2, 3, 4, 5}
	n := copy(s[1:], s)
	_ = append(s[:1], s[3:]...)
	clear(s[4:])
	func(v ...int) { v[0] = -1 }(s...)
	p(n, s, func(v ...int) bool { return v == nil }(), append([]int(nil), []int{}...) == nil)
	bs := append(B("h"), "é"...)
	k := copy(bs, "XY")
	p(k, fmt.Sprintf("%q %#v", bs, bs))
	return out, nil
}
