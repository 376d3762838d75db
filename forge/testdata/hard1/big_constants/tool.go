// Folds constants exactly, beyond machine precision.
package big_constants

import (
	"context"
	"fmt"
	"math"
)

type Input struct{ N int }

const Huge = 1 << 200
const Third = 1.0 / 3
const F32 float32 = 0.1

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	p(Huge>>198, Huge/(Huge>>3), float64(Huge), Third*3 == 1, 0.1+0.2 == 0.3, float64(F32), F32*3)
	p(7/2, 7/2.0, 7/2*2.0, -7/2, -7%3, 'a'*1.0, ^5, ^uint8(5), 1e3>>2, 0x1p-2, 0o17+0b11+1_0)
	p(fmt.Sprintf("%T %T %T %T %T", 'a'+1, 'a'+1.0, 1+0i, 2.0<<1, min(1, 2.5)))
	p(len([Huge >> 199]int{}), real(3), imag('a'), uint64(math.MaxUint64), 1e400/1e399, int(complex(4, 0)))
	return out, nil
}
