// Finds the cheapest route across weighted terrain.
package astar_terrain

import (
	"container/heap"
	"context"
	"errors"
)

// Input is the tool's arguments.
type Input struct {
	// rows of digit costs, with # for a wall
	Grid []string `json:"grid"`
}

type pos struct{ r, c int }

type PQ[T any] struct {
	items []T
	less  func(a, b T) bool
}

func (q *PQ[T]) Len() int { return len(q.items) }

func (q *PQ[T]) Less(i, j int) bool { return q.less(q.items[i], q.items[j]) }

func (q *PQ[T]) Swap(i, j int) { q.items[i], q.items[j] = q.items[j], q.items[i] }

func (q *PQ[T]) Push(x any) { q.items = append(q.items, x.(T)) }

func (q *PQ[T]) Pop() any { v := q.items[len(q.items)-1]; q.items = q.items[:len(q.items)-1]; return v }

func Run(ctx context.Context, in Input) (map[string]any, error) {

	type step struct {
		pos
		cost  int
		moves string
	}
	goal := pos{len(in.Grid) - 1, len(in.Grid[0]) - 1}
	guess := func(s step) int { return s.cost + goal.r - s.r + goal.c - s.c }
	q := &PQ[step]{[]step{{}}, func(a, b step) bool { return guess(a) < guess(b) }}
	seen := map[pos]struct{}{}
	for q.Len() > 0 {
		s := heap.Pop(q).(step)
		if s.pos == goal {
			return map[string]any{"cost": s.cost, "moves": s.moves, "expanded": len(seen)}, nil
		}
		if _, dup := seen[s.pos]; dup {
			continue
		}
		seen[s.pos] = struct{}{}
		for i, p := range []pos{{s.r - 1, s.c}, {s.r + 1, s.c}, {s.r, s.c - 1}, {s.r, s.c + 1}} {
			if min(p.r, p.c) >= 0 && p.r <= goal.r && p.c <= goal.c && in.Grid[p.r][p.c] != '#' {
				heap.Push(q, step{p, s.cost + int(in.Grid[p.r][p.c]-'0'), s.moves + "UDLR"[i:i+1]})
			}
		}
	}
	return nil, errors.New("no route")
}
