// Infers type arguments from assignment, returns and untyped constants.
package generic_inference

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strconv"
)

type Input struct{ N int }

func Id[T any](x T) T { return x }
func Sum[T int | float64 | rune | complex128](x ...T) (s T) {
	for _, v := range x {
		s += v
	}
	return
}
func Map[S ~[]E, E, R any](s S, f func(E) R) (r []R) {
	for _, e := range s {
		r = append(r, f(e))
	}
	return
}
func ret() func(string) string { return Id }

type Getter[T any] interface{ Get() T }
type G struct{}

func (G) Get() uint8           { return 1 }
func Use[T any](g Getter[T]) T { return g.Get() }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var f func(...float64) float64 = Sum
	p(fmt.Sprintf("%T %T %T %T", Sum(1, 2.5), Sum(1, 'a'), Sum(1, 2i), Use(G{})), f(), ret()("r"))
	p(Map(sort.IntSlice{1}, Id), Map[[]int]([]int{2}, strconv.Itoa), Map([][]int{{3, 1}}, slices.Min), Id(Id[int])(4))
	s := []string{"b", "a"}
	slices.SortFunc(s, cmp.Compare)
	p(s)
	return out, nil
}
