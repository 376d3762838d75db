// Repeats constant expressions with iota, blanks and types.
package iota_corners

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"time"
)

type Input struct{ N int }

type W uint8

func (w W) String() string { return "w" + strconv.Itoa(int(w)) }

const (
	a, b W = iota, 1 << iota
	_, _
	c, d
	e = "s"
	f
	g = iota * 1.5
	h
)
const (
	l0 = len([iota + 1]int{})
	l1
	r = 'a' + iota
	r2
)
const fwd = back * 2
const back = len("four") + len([3]W{})

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	const (
		x = iota
		y = x + iota
		z
	)
	var arr [fwd]W
	p(a, b, c, d, e, f, g, h, l0, l1, r, r2, x, y, z, len(arr), ^d, d<<1|1, min(d, 3))
	p(fmt.Sprintf("%T %T %T %T", h, r2, c+1, 1<<d), time.Duration(1.5e3)*time.Microsecond, math.MaxUint64>>60, math.Pi/math.Pi, float32(math.SmallestNonzeroFloat64))
	return out, nil
}
