// Prints a month with ISO week numbers.
package month_calendar

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"time"
)

// Input is the tool's arguments.
type Input struct {
	// the year
	Year int `json:"year"`
	// the month, 1 to 12
	Month time.Month `json:"month"`
}

func days(y int, m time.Month) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for d := time.Date(y, m, 1, 0, 0, 0, 0, time.UTC); d.Month() == m && yield(d); d = d.AddDate(0, 0, 1) {
		}
	}
}

func Run(ctx context.Context, in Input) ([]string, error) {
	out := []string{fmt.Sprintf("%v %d", in.Month, in.Year)}

	var row [7]string

	var week int
	flush := func() {
		if row != [7]string{} {
			out = append(out, fmt.Sprintf("W%02d %2s", week, row))
			row = [7]string{}
		}
	}
	for d := range days(in.Year, in.Month) {
		_, week = d.ISOWeek()
		row[(d.Weekday()+6)%7] = strconv.Itoa(d.Day())
		if d.Weekday() == time.Sunday {
			flush()
		}
	}
	flush()
	return out, nil
}
