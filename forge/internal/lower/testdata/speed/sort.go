package fixture

import (
	"context"
	"sort"
)

type item struct{ key, at int }

func Run(ctx context.Context, n int) (int, error) {
	var items []item
	for i := 0; i < n/4; i++ {
		items = append(items, item{i * 7919 % 1009, i})
	}
	sort.Slice(items, func(i, j int) bool { return items[i].key < items[j].key })
	return items[1].key, nil
}
