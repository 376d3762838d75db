// Redeclares predeclared names at package and block level.
package shadow_universe

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type int8 = string

const true = 0 != 0

func len(v ...any) string { return "len" }
func panic(v any) any     { return v }

type rune struct{ nil, iota int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var s int8 = "s"
	p(true, !true, len(s), panic(1), rune{nil: 1}, 1 == 1)
	for _, r := range "é" {
		p(fmt.Sprintf("%T", r))
	}
	{
		new, make, append := 1, 2, func(a, b int) int { return a + b }
		nil, recover := append(new, make), func() string { return "mine" }
		type string []int
		const iota = 9
		const (
			a = iota
			b
		)
		p(nil, recover(), string{a, b})
	}
	return out, nil
}
