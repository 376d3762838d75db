// Converts between struct, pointer and func types that differ in tags or name.
package struct_conversions

import (
	"context"
	"encoding/json"
	"fmt"
)

type Input struct{ N int }

type A struct {
	X int `json:"a"`
}
type B struct {
	X int `json:"b"`
}

func (b *B) Inc()        { b.X++ }
func (B) String() string { return "B" }

type Op func(int) int
type Op2 func(int) int

func (o Op2) Twice(n int) int { return o(o(n)) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	a := A{in.N}
	(*B)(&a).Inc()
	j, _ := json.Marshal([]any{a, B(a), (*B)(&a), struct{ X int }(a)})
	p(string(j), a, B(a), (*A)((*B)(&a)) == &a)
	var o Op = func(n int) int { return n * n }
	p(Op2(o).Twice(3), Op2(Op(nil)) == nil, fmt.Sprintf("%T %T", Op2(o), (func(int) int)(o)))
	return out, nil
}
