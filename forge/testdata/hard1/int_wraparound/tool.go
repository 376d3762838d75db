// Wraps small and named integers in every operator.
package int_wraparound

import (
	"context"
	"fmt"
	"math"
)

type Input struct{ N int }

type U uint8

func neg[T ~int8 | ~uint8](x T) T { return -x/3 + ^x }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	m, one := int8(-128), int8(in.N-4)
	p(m/one, m%one, -m, m-1, m*m, uint16(m), uint64(m), m&^one, neg(m), neg(U(5)))
	u := map[string]U{"a": 250}
	u["a"] += 10
	u["b"]--
	u["c"] = (u["b"] + u["b"]) / 2
	u["b"] <<= 3
	big := int64(math.MinInt64)
	p(u, big/int64(one), int32(big>>1+5), float32(uint64(big)+1), string(rune(one)), U(200+in.N*100))
	return out, nil
}
