// Handles zero-size elements, fields and receivers.
package zero_size_types

import (
	"context"
	"fmt"
	"reflect"
)

type Input struct{ N int }

type Z struct{}
type A0 [0]string

func (Z) String() string { return "Z" }
func (a *A0) Len() int   { return len(a) }

type Tail struct {
	N int32
	Z Z
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	s := make([]Z, 1<<40)
	s = append(s, Z{})
	c := make(chan A0, 2)
	c <- A0{}
	a := <-c
	p(len(s), s[1<<39], s[:2], a.Len(), a == A0{}, map[Z]A0{{}: {}}, any(Z{}) == any(struct{}{}))
	p(fmt.Sprintf("%#v %v", Tail{}, [2][0]Z{}), reflect.TypeOf(Z{}).Size(), reflect.TypeOf(Tail{}).Field(1).Offset)
	return out, nil
}
