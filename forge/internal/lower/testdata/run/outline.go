// Branches that become functions of their own.
package fixture

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

type record struct {
	name string
	tags [2]string
}

func classify(kind int, r *record, x float64) (text string, err error) {
	var local record
	local.name = "local"
	count := 0
	switch kind {
	case 0: // returns
		return fmt.Sprint(r.name, r.tags[0], r.tags[1], local.name), nil
	case 1: // goes on, having set a variable and a field
		local.tags[1] = strings.Repeat(r.name, len(r.tags[0]))
		count = len(local.tags[1]) + len(r.tags[1])
	case 2: // does either
		if strings.HasPrefix(r.name, r.tags[0]) {
			return r.tags[1], errors.New(r.name + r.tags[0] + local.name)
		}
		count = strings.Count(r.name+r.tags[0]+r.tags[1], r.tags[0]+local.name)
	case 3: // needs the sign of a zero
		text = fmt.Sprint(1/x, r.name, r.tags[0], r.tags[1])
	case 4: // panics
		panic(fmt.Sprint(r.name, r.tags[0], r.tags[1]))
	case 5: // loops
		for i, c := range r.name {
			local.name += r.tags[i%2] + string(c)
		}
	}
	return fmt.Sprint(text, count, local), nil
}

// The branch reaches the array through a pointer that the loop took.
func firstEmpty(r *record) string {
	tags := r.tags
	for i := 0; i < 2; i++ {
		if tags[i] == "" {
			tags[i] = fmt.Sprint(r.name, r.tags[0], len(r.name))
			return fmt.Sprint(tags)
		}
	}
	return ""
}

func caseBranches() {
	say(firstEmpty(&record{name: "name"}))
	for kind := range 7 {
		for _, r := range []*record{{"name", [2]string{"n", "b"}}, {"other", [2]string{"xy", ""}}, nil} {
			try(func() { say(classify(kind, r, math.Copysign(0, -1))) })
		}
	}
}
