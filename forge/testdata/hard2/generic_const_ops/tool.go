// Converts constants and values through type parameters.
package generic_const_ops

import (
	"context"
	"encoding/json"
	"fmt"
)

type Input struct{ N int }

type Num interface {
	~int8 | ~uint16 | ~float32 | ~float64
}

func half[T Num](x T) T    { return x/2 + T(1)/2 + 1/2 }
func wrap[T Num]() T       { return T(100) + T(100) }
func conv[A, B Num](a A) B { return B(a) }
func str[T ~string | ~[]byte](x T) (string, byte, T) {
	return string(x[1:]), x[0], T(append([]byte(nil), x...))
}
func size[T [2]int | [5]int | []int](x T) int { return len(x) }
func sh[T ~int8 | ~uint64](n int) T           { return 1 << n >> 1 }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	p(half(int8(5)), half(5.0), half[float32](5), wrap[int8](), wrap[uint16](), conv[int8, uint16](-1), conv[float64, float32](0.1))
	p(str("héj"))
	p(str(json.RawMessage("12")))
	p(size([5]int{}), size([]int{1}), sh[int8](7), sh[uint64](7))
	return out, nil
}
