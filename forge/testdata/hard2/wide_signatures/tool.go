// Calls methods with many mixed arguments through interfaces and reflect.
package wide_signatures

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"strconv"
)

type Input struct{ N int }

type Big struct {
	A [5]int16
	F float32
	S string
	E struct{}
}
type Fl float64

func (b Big) M(i int8, f float32, c complex128, x Big, s []byte, e error, z struct{}, r ...float64) (Big, float32, complex128, bool, error) {
	x.F += b.F
	return x, f + float32(i), c * 2, len(r) == len(s), e
}
func (f Fl) Format(s fmt.State, _ rune) { fmt.Fprint(s, float64(f)*2) }

type Two struct{ X, Y float32 }

func (t Two) String() string { return fmt.Sprint(t.X + t.Y) }

type One [1]*int

func (o One) String() string { return strconv.Itoa(*o[0]) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var i interface {
		M(int8, float32, complex128, Big, []byte, error, struct{}, ...float64) (Big, float32, complex128, bool, error)
	} = &Big{F: 1}
	p(i.M(-1, 2.5, 1i, Big{A: [5]int16{4: 9}, S: "s"}, []byte{1}, io.EOF, struct{}{}, 3))
	f := reflect.ValueOf(i).Method(0).Interface().(func(int8, float32, complex128, Big, []byte, error, struct{}, ...float64) (Big, float32, complex128, bool, error))
	p(f(1, 1, 1, Big{}, nil, nil, struct{}{}))
	p(Fl(1.25), Two{1, 2}, &Two{3, 4}, One{&in.N}, &One{&in.N})
	return out, nil
}
