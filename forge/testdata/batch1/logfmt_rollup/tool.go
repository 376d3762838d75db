// Aggregates logfmt request lines by route.
package logfmt_rollup

import (
	"bufio"
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"time"
)

// Input is the tool's arguments.
type Input struct {
	// logfmt lines
	Log string `json:"log"`
}

var pair = regexp.MustCompile(`(\w+)=("[^"]*"|\S+)`)

type Duration struct{ time.Duration }

func (d Duration) MarshalJSON() ([]byte, error) { return json.Marshal(d.String()) }

type Route struct {
	Hits         int `json:"hits"`
	Total, Worst Duration
	Errors       []string `json:"errors,omitempty"`
}

func Run(ctx context.Context, in Input) (map[string]*Route, error) {
	out := map[string]*Route{}
	sc := bufio.NewScanner(strings.NewReader(in.Log))
	for sc.Scan() {
		kv := map[string]string{}
		for _, m := range pair.FindAllStringSubmatch(sc.Text(), -1) {
			kv[m[1]] = strings.Trim(m[2], `"`)
		}
		d, err := time.ParseDuration(kv["dur"])
		if err != nil {
			return nil, err
		}
		r, ok := out[kv["route"]]
		if !ok {
			r = new(Route)
			out[kv["route"]] = r
		}
		r.Hits++
		r.Total.Duration += d
		r.Worst.Duration = max(r.Worst.Duration, d)
		if kv["status"][0] == '5' {
			r.Errors = append(r.Errors, kv["msg"])
		}
	}
	return out, sc.Err()
}
