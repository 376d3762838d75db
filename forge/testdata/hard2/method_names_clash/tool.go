// Gives methods and fields names that a translator might join alike.
package method_names_clash

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type A struct{}
type A_B struct{}

func (A) B_C() int  { return 1 }
func (A_B) C() int  { return 2 }
func A_B_C() int    { return 3 }
func (A) Run() int  { return 4 }
func (A) init() int { return 5 }
func (A) len() int  { return 6 }
func (A) Len() int  { return 7 }

type W struct {
	int
	*string
	any
	byte
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var i interface {
		len() int
		Len() int
		init() int
	} = A{}
	p(A{}.B_C(), A_B{}.C(), A_B_C(), A{}.Run(), i.init(), i.len(), i.Len())
	w := W{int: 1, any: 2, byte: 3}
	w.int += int(w.byte)
	p(fmt.Sprintf("%+v", w))
	return out, nil
}
