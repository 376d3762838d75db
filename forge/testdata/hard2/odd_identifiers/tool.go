// Uses Unicode and generator-like identifiers.
package odd_identifiers

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
)

type Input struct{ N int }

type 型 struct{ Ñ, ñ, 名, X名, _x, X_x int }

func (型) Éa() int { return 1 }
func (型) _()      {}
func _()          {}

var _0, __, _t1, main, Xñ = 1, 2, 3, 4, 5

type _ int

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	v := 型{1, 2, 3, 4, 5, 6}
	b, _ := json.Marshal(v)
	tmp, _tmp1, yield, reflect, init := 1, 2, 3, 4, 5
	for t0 := range slices.Values([]int{tmp}) {
		p(t0, _tmp1, yield, reflect, init)
	}
	p(fmt.Sprintf("%#v", v), string(b), v.Éa(), _0+__+_t1+main+Xñ)
	return out, nil
}
