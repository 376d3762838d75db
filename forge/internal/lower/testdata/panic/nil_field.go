package fixture

import (
	"context"
)

type node struct{ next *node }

func (p *node) depth() int {
	n := 1
	for p.next != nil { // want nil pointer dereference
		n++
	}
	return n
}

func Run(ctx context.Context, n int) (any, error) {
	var p *node
	return p.depth(), nil
}
