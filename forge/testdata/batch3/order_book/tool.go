// Matches limit orders by price and time.
package order_book

import (
	"context"
	"fmt"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// orders as they arrive
	Orders []*Order `json:"orders"`
}

type Side bool

const (
	Buy  Side = true
	Sell      = !Buy
)

func (s *Side) UnmarshalJSON(b []byte) error { *s = string(b) == `"buy"`; return nil }

type Order struct {
	ID         string
	Side       Side
	Price, Qty int
}

func (o *Order) key() int {
	if o.Side == Buy {
		return -o.Price
	}
	return o.Price
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	book := map[Side][]*Order{}

	var trades []string
	for _, o := range in.Orders {
		other := !o.Side
		for o.Qty > 0 && len(book[other]) > 0 && book[other][0].key()+o.key() <= 0 {
			top := book[other][0]
			n := min(o.Qty, top.Qty)
			trades = append(trades, fmt.Sprintf("%s/%s %d@%d", o.ID, top.ID, n, top.Price))
			o.Qty -= n
			if top.Qty -= n; top.Qty == 0 {
				book[other] = book[other][1:]
			}
		}
		if o.Qty > 0 {
			book[o.Side] = append(book[o.Side], o)
			slices.SortStableFunc(book[o.Side], func(a, b *Order) int { return a.key() - b.key() })
		}
	}
	return map[string]any{"trades": trades, "bids": book[Buy], "asks": book[Sell]}, nil
}
