// Enumerates and calls user methods by reflection.
package reflect_methods

import (
	"context"
	"fmt"
	"reflect"
)

type Input struct{ N int }

type T struct{ N int }

func (t T) Sum(xs ...int) int { return t.N + len(xs) }
func (t *T) Bump()            { t.N++ }
func (t T) hide()             {}

type Summer interface{ Sum(...int) int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	x := &T{in.N}
	for m := range reflect.TypeOf(x).Methods() {
		p(m.Name, m.Type, m.Index)
	}
	reflect.ValueOf(x).MethodByName("Bump").Call(nil)
	p(reflect.ValueOf(*x).Method(0).Interface().(func(...int) int)(1, 2))
	s := reflect.TypeFor[Summer]()
	p(s, s.Kind(), s.NumMethod(), reflect.TypeOf(*x).Implements(s), reflect.TypeOf(*x).NumMethod())
	return out, nil
}
