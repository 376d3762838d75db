// Builds a Huffman code for a text and reports the encoded size.
package huffman_codes

import (
	"cmp"
	"container/heap"
	"context"
	"maps"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// text to encode
	Text string `json:"text"`
}

type node struct {
	sym         rune
	weight, seq int
	left, right *node
}

type queue []*node

func (q queue) Len() int { return len(q) }

func (q queue) Less(i, j int) bool { return cmp.Or(q[i].weight-q[j].weight, q[i].seq-q[j].seq) < 0 }

func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }

func (q *queue) Push(x any) { *q = append(*q, x.(*node)) }

func (q *queue) Pop() any { old := *q; n := old[len(old)-1]; *q = old[:len(old)-1]; return n }

func Run(ctx context.Context, in Input) (map[string]any, error) {
	freq := map[rune]int{}
	for _, r := range in.Text {
		freq[r]++
	}

	var q queue
	for i, r := range slices.Sorted(maps.Keys(freq)) {
		heap.Push(&q, &node{sym: r, weight: freq[r], seq: i})
	}
	for seq := len(q); q.Len() > 1; seq++ {
		a, b := heap.Pop(&q).(*node), heap.Pop(&q).(*node)
		heap.Push(&q, &node{weight: a.weight + b.weight, seq: seq, left: a, right: b})
	}
	codes, total := map[string]string{}, 0

	var walk func(*node, string)
	walk = func(n *node, prefix string) {
		if n.left == nil {
			codes[string(n.sym)] = prefix
			total += n.weight * len(prefix)
			return
		}
		walk(n.left, prefix+"0")
		walk(n.right, prefix+"1")
	}
	walk(q[0], "")
	return map[string]any{"codes": codes, "bits": total}, nil
}
