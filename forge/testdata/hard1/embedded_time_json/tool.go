// Promotes the marshalers of time.Time through embedding.
package embedded_time_json

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

type Input struct{ N int }

type Stamp struct {
	time.Time
	Note string
}
type Raw time.Time
type Day struct{ time.Time }

func (d Day) MarshalJSON() ([]byte, error) { return json.Marshal(d.Format("Jan 2")) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	t := time.Date(2020, 2, 29, 1, 2, 3, 0, time.UTC)
	b, err := json.Marshal([]any{Stamp{t, "x"}, Raw(t), Day{t}, map[Day]int{{t}: 1}, struct {
		D Day `json:",omitzero"`
	}{}})
	p(string(b), err)
	var s Stamp
	err = json.Unmarshal([]byte(`"2001-01-02T00:00:00Z"`), &s)
	p(err, s.YearDay(), s, fmt.Sprintf("%#v", s))
	return out, nil
}
