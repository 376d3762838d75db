// Sorts 50,000 records by two keys.
package fixture

import (
	"cmp"
	"context"
	"slices"
)

type record struct{ group, id int }

func Run(context.Context, string) (int, error) {
	var records []record
	for i := range 50_000 {
		records = append(records, record{i * 7919 % 101, i * 104729 % 50021})
	}
	slices.SortFunc(records, func(a, b record) int {
		if a.group != b.group {
			return cmp.Compare(a.group, b.group)
		}
		return cmp.Compare(b.id, a.id)
	})
	return records[777].id, nil
}
