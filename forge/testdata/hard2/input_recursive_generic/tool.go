// Takes a recursive generic Input through an alias.
package input_recursive_generic

import (
	"context"
	"fmt"
)

type Node[T any] struct {
	V    T             `json:"v"`
	Kids []*Node[T]    `json:"kids,omitempty"`
	Tags map[int8]bool `json:"tags,omitempty"`
}
type Input = Node[float32]

func (n *Node[T]) Count() int {
	c := 1
	for _, k := range n.Kids {
		c += k.Count()
	}
	return c
}
func Run(_ context.Context, in Input) (map[string]any, error) {
	return map[string]any{"n": in.Count(), "t": fmt.Sprintf("%T", in), "echo": in, "last": fmt.Sprintf("%+v", *in.Kids[1])}, nil
}
