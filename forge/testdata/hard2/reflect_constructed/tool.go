// Compares types built by reflect with the ones written in source.
package reflect_constructed

import (
	"context"
	"fmt"
	"io"
	"reflect"
)

type Input struct{ N int }

type K int

func (k K) String() string { return "K" }

type Fn func(K) (K, error)

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	k := reflect.TypeOf(K(0))
	_, a := reflect.MakeMap(reflect.MapOf(k, reflect.SliceOf(k))).Interface().(map[K][]K)
	_, b := reflect.New(reflect.ArrayOf(2, k)).Interface().(*[2]K)
	_, c := reflect.Zero(reflect.StructOf([]reflect.StructField{{Name: "A", Type: k}})).Interface().(struct{ A K })
	_, d := reflect.Zero(reflect.ChanOf(reflect.RecvDir, k)).Interface().(<-chan K)
	f := reflect.MakeFunc(reflect.TypeOf(Fn(nil)), func(v []reflect.Value) []reflect.Value {
		return []reflect.Value{v[0], reflect.ValueOf(io.EOF)}
	}).Interface().(Fn)
	p(a, b, c, d, reflect.ValueOf(7).Convert(k).Interface(), reflect.PointerTo(k) == reflect.TypeOf(new(K)))
	p(f(1))
	p(reflect.TypeAssert[fmt.Stringer](reflect.ValueOf(K(1))))
	return out, nil
}
