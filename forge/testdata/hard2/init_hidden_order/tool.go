// Initialises through generics, method values, blanks and self-referring tables.
package init_hidden_order

import (
	"context"
	"fmt"
)

type Input struct{ N int }

var trace []string

func note[T any](s string, v T) T { trace = append(trace, s); return v }

type G[T any] struct{}

func (G[T]) Get() int        { return late }
func viaGeneric[T any]() int { return later }

var m = note("m", G[int]{}.Get)
var x, y = note("x", y+1), note("y", 1)
var g = note("g", viaGeneric[string])
var table map[string]func() int
var later = note("later", late*2)
var late = note("late", 7)
var ptr = &zero
var zero [2]int

func init() { table = map[string]func() int{"len": func() int { return len(table) }}; ptr[1]++ }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	p(trace, m(), x, y, g(), table["len"](), zero)
	return out, nil
}
