// Checks that math/rand notices the optional Uint64 method.
package rand_source64

import (
	"context"
	"fmt"
	"math/rand"
)

type Input struct{ N int }

type S struct{ n int64 }

func (s *S) Int63() int64 { s.n++; return s.n << 40 }
func (s *S) Seed(n int64) { s.n = n }

type S64 struct{ S }

func (*S64) Uint64() uint64 { return 42 }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	for _, s := range []rand.Source{&S{}, &S64{}, struct{ rand.Source }{&S64{}}} {
		r := rand.New(s)
		r.Seed(int64(in.N))
		p(r.Uint64(), r.Int63(), r.Intn(1000), r.Float64())
	}
	return out, nil
}
