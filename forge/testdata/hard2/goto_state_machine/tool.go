// Jumps forwards and backwards around closures and empty statements.
package goto_state_machine

import (
	"context"
	"fmt"
)

type Input struct{ N int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	i, acc := 0, ""
	var fs []func() string
	goto check
body:
	{
		var s string
		var arr [2]int
		s += "x"
		arr[i%2] += i + 1
		fs = append(fs, func() string { return fmt.Sprintf("%s%v", s, arr) })
		if i++; i == 2 {
			goto check
		}
		acc += "."
	}
check:
	switch {
	case i < in.N:
		goto body
	default:
		goto end
	}
end:
	for _, f := range fs {
		p(f(), acc)
	}
	return out, nil
}
