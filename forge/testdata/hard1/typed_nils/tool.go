// Carries typed nils through interfaces, switches and the library.
package typed_nils

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

type Input struct{ N int }

type E struct{}

func (e *E) Error() string { return fmt.Sprintf("nil=%t", e == nil) }

type M map[int]int

func (m M) Error() string { return "map" }

type Fn func()

func (f Fn) Error() string { return "fn" }
func two() (int, *E)       { return 0, nil }
func pass() (int, error)   { return two() }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	_, e := pass()
	for _, err := range []error{e, M(nil), Fn(nil), nil} {
		_, ok := any(err).(error)
		b, _ := json.Marshal(err == nil)
		p(string(b), ok, any(err) == nil, errors.Join(err) == nil, fmt.Sprintf("%v %T", err, err))
	}
	ch := make(chan error, 1)
	ch <- (*E)(nil)
	p(<-ch == e, map[error]int{nil: 1, e: 2}[(*E)(nil)])
	return out, nil
}
