// Captures per-iteration variables in every clause of a loop.
package loopvar_closures

import (
	"context"
	"fmt"
)

type Input struct{ N int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var fs []func() int
	for i, f := 0, (func() int)(nil); i < 4; f, i = func() int { return i }, i+1 {
		if f != nil {
			fs = append(fs, f)
		}
		if i == 1 {
			i++
			continue
		}
	}
	for i, g := 0, func() int { return -1 }; func() bool { fs = append(fs, func() int { return i }); return i < 2 }(); i++ {
		fs = append(fs, g)
	}
	n := 0
top:
	x := n * 10
	fs = append(fs, func() int { x++; return x })
	if n++; n < in.N {
		goto top
	}
	for _, f := range fs {
		p(f(), f())
	}
	return out, nil
}
