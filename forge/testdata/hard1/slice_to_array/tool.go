// Converts slices to arrays and array pointers.
package slice_to_array

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type Tri [3]int

func (t Tri) Sum() int { return t[0] + t[1] + t[2] }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	s := []int{1, 2, 3, 4}
	a, q := Tri(s), (*Tri)(s[1:])
	s[1] = 20
	q[2] = 40
	p(a.Sum(), q.Sum(), s, cap(q[:1]), len(q))
	p((*[0]int)([]int(nil)) == nil, (*[0]int)(s[:0]) == nil, [0]int([]int(nil)))
	defer func() { p(recover()) }()
	p(Tri(s[:in.N-1]))
	return out, nil
}
