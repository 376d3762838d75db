// Spreads multi-valued calls into builtins, variadics, defer and go.
package multi_value_spread

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type E struct{}

func (E) Error() string                       { return "E" }
func sl() ([]any, int, E)                     { return []any{0}, 1, E{} }
func cp() ([]byte, []byte)                    { return make([]byte, 2), []byte("abc") }
func fl() (float32, float32)                  { return 1, 2 }
func mk(m map[any]int) (map[any]int, int)     { return m, 1 }
func va(a any, r ...any) string               { return fmt.Sprintf("%v/%d", a, len(r)) }
func gen[A, B any](_ A, _ int, b ...B) string { return fmt.Sprintf("%T", b) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	m := map[any]int{1: 1, 2: 2}
	delete(mk(m))
	p(append(sl()), copy(cp()), complex(fl()), max(fl()), m, va(sl()), gen(sl()))
	defer p(sl())
	done := make(chan string)
	go func(_ any, n int, e error) { done <- fmt.Sprintf("%d%v", n, e) }(sl())
	p(<-done)
	return out, nil
}
