// Distinguishes types declared inside generic functions.
package generic_local_types

import (
	"context"
	"fmt"
	"io"
)

type Input struct{ N int }

func mk[T any]() any { type L struct{ n int }; return L{1} }
func is[T any](v any) string {
	switch v.(type) {
	case T:
		return "T"
	case []T:
		return "[]T"
	case int:
		return "int"
	case func(T):
		return "func"
	}
	return "none"
}

type My int

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	p(mk[int]() == mk[int](), mk[int]() == mk[My](), mk[byte]() == mk[uint8]())
	p(is[int](1), is[My](1), is[My]([]My{}), is[My]([]int{}), is[any](nil), is[error](io.EOF), is[My](func(My) {}), is[My](func(int) {}))
	return out, nil
}
