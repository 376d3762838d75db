package fixture

import (
	"context"
)

type shape interface{ area() int }

type rect struct{ w, h int }

func (r rect) area() int { return r.w * r.h }

type scanner struct {
	items []int
	pos   int
}

func (s *scanner) more() bool { return s.pos < len(s.items) }

func (s *scanner) next() int {
	s.pos++
	return s.items[s.pos-1]
}

func Run(ctx context.Context, n int) (int, error) {
	s := &scanner{}
	shapes := []shape{rect{2, 3}, &rect{4, 5}}
	for i := 0; i < n; i++ {
		s.items = append(s.items, shapes[i%2].area())
	}
	total := 0
	for s.more() {
		total += s.next()
	}
	return total, nil
}
