// Checks when method values copy their receivers.
package method_value_binding

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type C struct{ n int }

func (c C) Val() int  { return c.n }
func (c *C) Ptr() int { return c.n }

type W struct{ *C }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	c := C{1}
	w := W{&c}
	var i interface{ Val() int } = &c
	f, g, h, k, l := c.Val, c.Ptr, w.Val, w.Ptr, i.Val
	c.n = in.N
	w.C = &C{9}
	p(f(), g(), h(), k(), l())
	p(C.Val(c), (*C).Val(&c), W.Ptr(w), (*W).Val(&w), interface{ Val() int }.Val(w))
	p(fmt.Sprintf("%T %T %T", C.Val, (*W).Ptr, f))
	defer func() { p(recover() != nil) }()
	var z *C
	g = z.Ptr
	p("bound")
	f = z.Val
	p("unreached")
	return out, nil
}
