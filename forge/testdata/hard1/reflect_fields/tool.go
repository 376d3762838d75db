// Lists the visible fields of a struct with embedding and tags.
package reflect_fields

import (
	"context"
	"fmt"
	"reflect"
)

type Input struct{ N int }

type inner struct{ A, b int }
type Num float32
type Outer struct {
	inner
	*Num
	error
	A string `k:"v,w"`
	_ int
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	t := reflect.ValueOf(Outer{}).Type()
	for _, f := range reflect.VisibleFields(t) {
		p(f.Name, f.Type, f.Anonymous, f.IsExported(), f.Index, f.Tag.Get("k"))
	}
	v := reflect.ValueOf(&Outer{}).Elem()
	p(t.Name(), t.Comparable(), v.Field(0).CanSet(), v.Field(0).Field(0).CanSet(), v.FieldByName("b").CanInterface())
	return out, nil
}
