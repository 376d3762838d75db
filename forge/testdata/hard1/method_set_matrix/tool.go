// Asks which method sets survive value, pointer and interface embedding.
package method_set_matrix

import (
	"context"
	"fmt"
)

type Input struct{ N int }

type A struct{ n int }

func (a A) Get() int   { return a.n }
func (a *A) Set(n int) { a.n = n }

type ByVal struct{ A }
type ByPtr struct{ *A }
type ByIface struct{ getter }
type Redef A
type RedefEmb ByPtr
type getter interface{ Get() int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	for _, v := range []any{A{}, &A{}, ByVal{}, &ByVal{}, ByPtr{}, &ByPtr{}, ByIface{}, Redef{}, &Redef{}, RedefEmb{}, struct{ *ByVal }{}, new(*A), new(getter)} {
		_, g := v.(getter)
		_, s := v.(interface{ Set(int) })
		_, w := v.(interface{ Set(int64) })
		p(g, s, w)
	}
	return out, nil
}
