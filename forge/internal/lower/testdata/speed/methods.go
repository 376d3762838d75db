// Evaluates a syntax tree of the plugin's own, through an interface.
package fixture

import "context"

type (
	node     interface{ eval(x int) int }
	number   struct{ value int }
	variable struct{}
	sum      struct{ left, right node }
)

func (n *number) eval(int) int   { return n.value }
func (*variable) eval(x int) int { return x }
func (s *sum) eval(x int) int    { return (s.left.eval(x) + s.right.eval(x)) % 1009 }

func build(depth, seed int) node {
	switch {
	case depth > 0:
		return &sum{build(depth-1, seed*3+1), build(depth-1, seed+2)}
	case seed%3 == 0:
		return &variable{}
	}
	return &number{seed % 10}
}

func Run(context.Context, string) (total int, _ error) {
	tree := build(13, 1)
	for x := range 60 {
		total += tree.eval(x)
	}
	return total, nil
}
