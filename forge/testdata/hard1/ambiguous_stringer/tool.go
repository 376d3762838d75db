// Prints structs whose String methods collide or are hidden by depth.
package ambiguous_stringer

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type L struct{ X int }
type R struct{ Y int }

func (L) String() string { return "L" }
func (R) String() string { return "R" }

type Both struct {
	L
	R
}
type Deep struct{ R }
type Shallow struct {
	L
	Deep
}
type Hidden struct {
	L
	String string
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	for _, v := range []any{Both{}, Shallow{}, Hidden{String: "f"}, &Both{}, []Deep{{}}} {
		_, ok := v.(fmt.Stringer)
		p(ok, fmt.Sprintf("%v|%+v|%#v", v, v, v))
	}
	return out, nil
}
