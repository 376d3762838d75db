// Prints the names of nested, local, generic and recursive types.
package type_names

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type Pair[K comparable, V any] struct {
	K K
	V V
}
type Rec []Rec
type Fn func(Fn) Fn
type Ch chan<- <-chan Ch
type Al = map[string]Rec

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	type local struct{ next *local }
	for _, v := range []any{Pair[string, []int]{}, Pair[[1]byte, map[rune]error]{}, Rec{{}, nil}, Fn(nil), Ch(nil), Al{"a": nil}, local{}, struct{ Rec }{}, []fmt.Stringer{nil}, (func(...Rec) error)(nil)} {
		p(fmt.Sprintf("%T | %#v | %+v", v, v, v))
	}
	return out, nil
}
