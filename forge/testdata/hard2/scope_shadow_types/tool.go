// Shadows packages, types, labels and receivers with one another.
package scope_shadow_types

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

type Input struct{ N int }

type T struct {
	T   *T
	fmt int
}

func (T T) M(int int) (string string)        { string = strconv.Itoa(int + T.fmt); return }
func G[fmt any, T ~int](x fmt, y T) (fmt, T) { return x, y + 1 }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	x := 1
	{
		x, y := x+1, x
		type x2 = T
		T := T{fmt: x + y}
		strings := strings.Repeat("a", 2)
		p(T.M(1), x2{}.M(2), strings)
	}
x:
	for x := x; x < 9; x++ {
		x := x * 2
		switch x := any(x).(type) {
		case int:
			p(x)
			break x
		}
	}
	p(G("s", time.March))
	return out, nil
}
