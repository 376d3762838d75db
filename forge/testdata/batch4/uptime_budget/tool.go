// Computes downtime per day from overlapping incidents.
package uptime_budget

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// Input is the tool's arguments.
type Input struct {
	// the reporting zone's offset from UTC
	OffsetHours int `json:"offset_hours"`
	// the outages
	Incidents []Incident `json:"incidents"`
}

type Incident struct {
	Start   time.Time
	Minutes time.Duration
}

func (i Incident) End() time.Time { return i.Start.Add(i.Minutes * time.Minute) }

func Run(ctx context.Context, in Input) (map[string]string, error) {
	zone := time.FixedZone("report", in.OffsetHours*3600)
	slices.SortFunc(in.Incidents, func(a, b Incident) int { return a.Start.Compare(b.Start) })
	down := map[string]time.Duration{}

	var cursor time.Time
	for _, inc := range in.Incidents {
		if inc.Start.After(cursor) {
			cursor = inc.Start
		}
		for cursor.Before(inc.End()) {
			y, m, d := cursor.In(zone).Date()
			stop := slices.MinFunc([]time.Time{inc.End(), time.Date(y, m, d+1, 0, 0, 0, 0, zone)}, time.Time.Compare)
			down[cursor.In(zone).Format(time.DateOnly)] += stop.Sub(cursor)
			cursor = stop
		}
	}
	out := map[string]string{}
	for day, d := range down {
		out[day] = fmt.Sprintf("%s (%.3f%% up)", d, 100*(1-d.Hours()/24))
	}
	return out, nil
}
