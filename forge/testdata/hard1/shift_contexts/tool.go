// Types the untyped left operands of non-constant shifts by context.
package shift_contexts

import (
	"context"
	"fmt"
	"time"
)

type Input struct{ N int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	s := uint(in.N + 4)
	var a int8 = 1 << s
	var b uint8 = 255 << s >> s
	var c int64 = 1.0 << (s * 5)
	d := int16(1)<<s<<8 + 1<<s
	p(a, b, c, d, uint8(1<<(s+1)), 1<<s == int8(-128), -1>>(s*20), uint32(1)<<(s*5))
	p(len(make([]int, 1.0<<s)), time.Duration(1<<s), a>>100, []int{1, 2}[1<<s>>s])
	defer func() { p(recover()) }()
	p(1 << (2 - in.N))
	return out, nil
}
