// Converts among overlapping, recursive and anonymous interfaces.
package iface_embedding_overlap

import (
	"context"
	"fmt"
	"io"
	"reflect"
)

type Input struct{ N int }

type A interface {
	io.Closer
	Name() string
}
type B interface {
	Close() error
	clone() B
}
type AB interface {
	A
	B
}
type T struct{ n int }

func (t T) Close() error { return nil }
func (t T) Name() string { return fmt.Sprintf("t%d", t.n) }
func (t T) clone() B     { t.n++; return t }

type Wrap struct{ AB }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var ab AB = Wrap{Wrap{T{1}}}
	var a A = ab
	var none AB
	p(a == ab, A(none) == nil, any(B(none)) == nil, a.(B).clone().(A).Name(), AB.Name(ab), A.Name(T{5}), ab.clone() == T{2})
	t := reflect.TypeOf(&ab).Elem()
	for m := range t.Methods() {
		p(m.Name, m.Type, m.IsExported())
	}
	p(t.AssignableTo(reflect.TypeOf(new(io.Closer)).Elem()), reflect.TypeOf(T{}).Implements(reflect.TypeOf(new(B)).Elem()))
	return out, nil
}
