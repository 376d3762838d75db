// Instantiates self-referential constraints and mutually recursive types.
package generic_recursive

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type Adder[A Adder[A]] interface{ Add(A) A }
type I int

func (a I) Add(b I) I { return a + b }

type Vec[T Adder[T]] [2]T

func (a Vec[T]) Add(b Vec[T]) Vec[T] { return Vec[T]{a[0].Add(b[0]), a[1].Add(b[1])} }
func Double[A Adder[A]](a A) A       { return a.Add(a) }

type Alt[A, B any] struct {
	V    A
	Next *Alt[B, A]
}

func (a *Alt[A, B]) Show() string {
	if a == nil {
		return "."
	}
	return fmt.Sprintf("%T ", a.V) + a.Next.Show()
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	p(Double(I(in.N)), Double(Vec[Vec[I]]{{1, 2}, {3, 4}}))
	p((&Alt[I, string]{1, &Alt[string, I]{"", &Alt[I, string]{}}}).Show())
	return out, nil
}
