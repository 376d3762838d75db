// Simulates a first-fit allocator with coalescing.
package heap_allocator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// arena size
	Size int `json:"size"`
	// name:size allocates and -name frees
	Ops []string `json:"ops"`
}

const align = 8

type block struct {
	owner string
	size  int
}

func (b block) GoString() string { return cmp.Or(b.owner, "_") + strconv.Itoa(b.size) }

func Run(ctx context.Context, in Input) ([]string, error) {
	arena := []block{{size: in.Size}}

	var out []string
	for _, op := range in.Ops {
		if name, n, ok := strings.Cut(op, ":"); ok {
			n, _ := strconv.Atoi(n)
			n = (n + align - 1) &^ (align - 1)
			i := slices.IndexFunc(arena, func(b block) bool { return b.owner == "" && b.size >= n })
			if i < 0 {
				out = append(out, "out of memory: "+name)
				continue
			}
			arena[i].size -= n
			arena = slices.Insert(arena, i, block{name, n})
		} else {
			kept := arena[:0]
			for _, b := range arena {
				if b.owner == name[1:] {
					b.owner = ""
				}
				if k := len(kept) - 1; k >= 0 && kept[k].owner+b.owner == "" {
					kept[k].size += b.size
				} else {
					kept = append(kept, b)
				}
			}
			arena = kept
		}

		var parts []string
		for _, b := range arena {
			parts = append(parts, fmt.Sprintf("%#v", b))
		}
		out = append(out, strings.Join(parts, " "))
	}
	return out, nil
}
