// Assigns comma-ok results to named booleans and interfaces.
package comma_ok_named

import (
	"context"
	"fmt"
	"strconv"
)

type Input struct{ N int }

type B bool

func (b B) String() string { return "B" + strconv.FormatBool(bool(b)) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var ok B
	var v, w any
	m, c := map[int]B{1: true}, make(chan Input, 1)
	v, ok = m[1]
	p(v, ok)
	v, w = m[2]
	p(v, w)
	c <- in
	v, m[5] = <-c
	w, ok = v.(fmt.Stringer)
	p(v, m, w, ok)
	ok = in.N > 1 && !ok
	var x, y any = m[7]
	p(ok, ok && in.N == 3, ok == ok, x, y, B(v != nil))
	return out, nil
}
