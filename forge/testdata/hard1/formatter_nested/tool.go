// Calls a Formatter in exported fields, unexported fields and containers.
package formatter_nested

import (
	"context"
	"fmt"
	"reflect"
)

type Input struct{ N int }

type V int

func (v V) Format(s fmt.State, c rune) { fmt.Fprintf(s, "<%s:%d>", fmt.FormatString(s, c), int(v)) }

type Box struct {
	Pub, priv V
	Any       any
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	b := Box{1, 2, V(3)}
	p(fmt.Sprintf("%v %+v %#v %08.3d", b, b, b, b))
	p(fmt.Sprintf("%-5x %q %T", []V{1}, map[V]V{2: 1, 1: 2}, V(1)))
	p(fmt.Sprintf("%*z", in.N, V(4)), (*V)(nil), reflect.ValueOf(V(5)), &b)
	return out, nil
}
