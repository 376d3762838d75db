// Lists the next firing times of a cron expression.
package cron_upcoming

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Input is the tool's arguments.
type Input struct {
	// five-field cron expression
	Expr string `json:"expr"`
	// start of the search
	From time.Time `json:"from"`
	// number of times to list
	Count int `json:"count"`
}

type field uint64

func (f field) has(n int) bool { return f&(1<<n) != 0 }

func parseField(s string, lo, hi int) (f field, err error) {
	for part := range strings.SplitSeq(s, ",") {
		span, stepText, stepped := strings.Cut(part, "/")
		a, b, step := lo, hi, 1
		if stepped {
			if step, err = strconv.Atoi(stepText); err != nil {
				return
			}
		}
		if span != "*" {
			if n, _ := fmt.Sscanf(span, "%d-%d", &a, &b); n == 1 {
				b = a
			}
		}
		for v := a; v <= b; v += step {
			f |= 1 << v
		}
	}
	return
}

func Run(ctx context.Context, in Input) ([]string, error) {
	limits := [5][2]int{{0, 59}, {0, 23}, {1, 31}, {1, 12}, {0, 6}}

	var fs [5]field
	for i, s := range strings.Fields(in.Expr) {
		var err error
		if fs[i], err = parseField(s, limits[i][0], limits[i][1]); err != nil {
			return nil, fmt.Errorf("field %d: %w", i, err)
		}
	}

	var out []string
	for t := in.From; len(out) < in.Count; {
		switch {
		case !fs[1].has(t.Hour()), !fs[2].has(t.Day()), !fs[3].has(int(t.Month())), !fs[4].has(int(t.Weekday())):
			t = t.Truncate(time.Hour).Add(time.Hour)
			continue
		case fs[0].has(t.Minute()):
			out = append(out, t.Format("Mon Jan _2 15:04"))
		}
		t = t.Add(time.Minute)
	}
	return out, nil
}
