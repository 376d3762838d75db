// Treats reflect.Value and reflect.Type as ordinary data.
package reflect_value_as_data

import (
	"context"
	"fmt"
	"reflect"
)

type Input struct{ N int }

type Box struct {
	V reflect.Value
	reflect.Type
}

func id[T any](x T) T { return x }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	v := reflect.ValueOf(in.N)
	var a any = v
	_, isInt := a.(int)
	back, isVal := a.(reflect.Value)
	c := make(chan reflect.Value, 1)
	c <- v
	b := Box{id(<-c), v.Type()}
	m := map[reflect.Type]reflect.Value{b.Type: v}
	var zero reflect.Value
	p(isInt, isVal, back.Int(), b.Kind(), b.V.Kind(), m[reflect.TypeOf(0)].Int(), m[nil].IsValid(), fmt.Sprintf("%T %v", a, zero))
	defer func() { p(fmt.Sprintf("%T", recover())) }()
	panic(v)
	return out, nil
}
