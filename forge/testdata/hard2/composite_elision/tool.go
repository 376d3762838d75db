// Elides types in nested literals, with sparse and constant keys.
package composite_elision

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type P struct{ X, Y int }
type PP *P

const (
	a = iota * 2
	b
	c
)

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	X := 1
	m := map[P]map[[2]int][]*P{{X: X}: {{1: X}: {2: {Y: X}, {3, 4}}}}
	s := m[P{1, 0}][[2]int{0, 1}]
	p(len(s), s[0], s[2], s[3])
	arr := [...]string{c: "c", "d", a: "a", 'b' - 'a': "b", 2.0: "f"}
	p(fmt.Sprintf("%#v", arr), map[int]int{X: 5}, []PP{{1, 2}}[0].Y)
	for k, v := range map[*[]int]*map[bool]int{{1, 2}: {true: 1}} {
		p(*k, *v)
	}
	p([][]struct{ P }{1: {{P{Y: 2}}, {}}}, [...][2]any{{1: nil}, {P{}}})
	return out, nil
}
