// Evaluates a syntax tree of the plugin's own, by recursion and a type switch.
package fixture

import "context"

type (
	node     any
	number   struct{ value int }
	variable struct{ name string }
	binary   struct {
		op          byte
		left, right node
	}
)

func build(depth, seed int) node {
	switch {
	case depth > 0:
		return &binary{"+*"[seed%2], build(depth-1, seed*3+1), build(depth-1, seed+2)}
	case seed%3 == 0:
		return &variable{"x"}
	}
	return &number{seed % 10}
}

func eval(n node, env map[string]int) int {
	switch n := n.(type) {
	case *number:
		return n.value
	case *variable:
		return env[n.name]
	case *binary:
		left, right := eval(n.left, env), eval(n.right, env)
		if n.op == '+' {
			return (left + right) % 1009
		}
		return left * right % 1009
	}
	panic("unknown node")
}

func Run(context.Context, string) (sum int, _ error) {
	tree := build(13, 1)
	for x := range 60 {
		sum += eval(tree, map[string]int{"x": x})
	}
	return sum, nil
}
