// Rotates on-call duty, skipping people who are away.
package oncall_rota

import (
	"container/ring"
	"context"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// rotation order
	People []string `json:"people"`
	// people away, by week
	Away map[int][]string `json:"away"`
	// weeks to plan
	Weeks int `json:"weeks"`
}

type person struct {
	name   string
	shifts int
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	r := ring.New(len(in.People))
	for _, n := range in.People {
		r.Value = &person{name: n}
		r = r.Next()
	}

	var plan []string
	for w := range in.Weeks {
		for tries := r.Len(); tries > 0; tries-- {
			p := r.Value.(*person)
			r = r.Next()
			if !slices.Contains(in.Away[w], p.name) {
				p.shifts++
				plan = append(plan, p.name)
				break
			}
		}
	}
	load := map[string]int{}
	r.Do(func(v any) { p := v.(*person); load[p.name] = p.shifts })
	return map[string]any{"plan": plan, "load": load}, nil
}
