// Answers range queries with a segment tree over any monoid.
package segment_monoids

import (
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// the array
	Values []int `json:"values"`
	// half-open ranges
	Ranges [][2]int `json:"ranges"`
}

type Monoid[T any] interface {
	Zero() T
	Op(a, b T) T
}

type sum struct{}

func (sum) Zero() int { return 0 }

func (sum) Op(a, b int) int { return a + b }

type gcd struct{ sum }

func (gcd) Op(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

type Seg[T any, M Monoid[T]] struct {
	m M
	t []T
}

func Build[M Monoid[T], T any](xs []T) Seg[T, M] {
	s := Seg[T, M]{t: append(make([]T, len(xs)), xs...)}
	for i := len(xs) - 1; i > 0; i-- {
		s.t[i] = s.m.Op(s.t[2*i], s.t[2*i+1])
	}
	return s
}

func (s Seg[T, M]) Query(l, r int) T {
	acc, n := s.m.Zero(), len(s.t)/2
	for l, r = l+n, r+n; l < r; l, r = l>>1, r>>1 {
		if l&1 == 1 {
			acc = s.m.Op(acc, s.t[l])
			l++
		}
		if r&1 == 1 {
			r--
			acc = s.m.Op(acc, s.t[r])
		}
	}
	return acc
}

func Run(ctx context.Context, in Input) (map[string][]int, error) {
	out := map[string][]int{}
	for name, q := range map[string]interface{ Query(int, int) int }{"sum": Build[sum](in.Values), "gcd": Build[gcd](in.Values)} {
		for _, r := range in.Ranges {
			out[name] = append(out[name], q.Query(r[0], r[1]))
		}
	}
	return out, nil
}
