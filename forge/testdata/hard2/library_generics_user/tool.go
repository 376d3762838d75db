// Instantiates the library's generic types with user types.
package library_generics_user

import (
	"context"
	"database/sql"
	"fmt"
	"hash/maphash"
	"sync"
	"sync/atomic"
	"unique"
)

type Input struct{ N int }

type Cfg struct{ S string }

func (c Cfg) String() string { return "cfg:" + c.S }

type Cell[T any] struct{ atomic.Pointer[T] }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var c Cell[Cfg]
	old := c.Swap(&Cfg{"a"})
	once := sync.OnceValues(func() (Cfg, error) { p("once"); return *c.Load(), nil })
	once()
	p(once())
	h := unique.Make(Cfg{"x"})
	p(old, h == unique.Make(Cfg{"x"}), h.Value(), sql.Null[Cfg]{V: Cfg{"n"}, Valid: true})
	seed := maphash.MakeSeed()
	p(maphash.Comparable(seed, Cfg{"a"}) == maphash.Comparable(seed, *c.Load()))
	return out, nil
}
