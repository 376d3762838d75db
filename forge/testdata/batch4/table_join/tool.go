// Joins orders to customers and totals them by country.
package table_join

import (
	"cmp"
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// the customers
	Customers []Customer `json:"customers"`
	// the orders
	Orders []Order `json:"orders"`
}

type Customer struct {
	ID      int
	Country string
}

type Order struct {
	Customer int
	Total    float64 `json:"total,string"`
}

type Pair[L, R any] struct {
	Left  L
	Right *R
}

func LeftJoin[L, R any, K comparable](ls []L, rs []R, lk func(L) K, rk func(R) K) []Pair[L, R] {
	byKey := make(map[K]*R, len(rs))
	for _, r := range rs {
		byKey[rk(r)] = &r
	}
	out := make([]Pair[L, R], len(ls))
	for i, l := range ls {
		out[i] = Pair[L, R]{l, byKey[lk(l)]}
	}
	return out
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	rows := LeftJoin(in.Orders, in.Customers, func(o Order) int { return o.Customer }, func(c Customer) int { return c.ID })
	totals := map[string]float64{}
	for _, r := range rows {
		totals[cmp.Or(r.Right, &Customer{Country: "unknown"}).Country] += r.Left.Total
	}
	return map[string]any{"rows": rows, "totals": totals}, nil
}
