// Ranges into existing fields, map entries and interfaces.
package range_targets

import (
	"context"
	"fmt"
	"maps"
)

type Input struct{ N int }

type N uint8

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var st struct {
		k any
		v any
	}
	m := map[string]rune{}
	for st.k, m["r"] = range "a\xffé" {
		p(st.k, m)
	}
	for st.k = range N(2) {
		p(fmt.Sprintf("%T", st.k))
	}
	var u N
	for u = range 200 {
		u += 100
	}
	p(u)
	for st.k, st.v = range maps.All(map[N]error{1: nil}) {
		p(fmt.Sprintf("%#v", st))
	}
	c := make(chan N, 2)
	c <- 4
	close(c)
	for *(&st.v) = range c {
	}
	n := in.N
	for i := range n {
		n--
		i += 5
		p(i, n)
	}
	for i := range 'c' - 'a' {
		p(fmt.Sprintf("%T", i), st.v)
	}
	return out, nil
}
