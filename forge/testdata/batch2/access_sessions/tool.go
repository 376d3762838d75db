// Groups page views into sessions by idle gap.
package access_sessions

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Input is the tool's arguments.
type Input struct {
	// lines of time, user and page
	Lines []string `json:"lines"`
	// idle time that ends a session
	Gap string `json:"gap"`
}

type Session struct {
	User        string
	Pages       []string
	first, last time.Time
}

func (s Session) MarshalJSON() ([]byte, error) {

	type plain Session
	return json.Marshal(struct {
		plain
		Length string `json:"length"`
	}{plain(s), s.last.Sub(s.first).String()})
}

func Run(ctx context.Context, in Input) ([]*Session, error) {
	gap, err := time.ParseDuration(in.Gap)
	if err != nil {
		return nil, err
	}
	open := map[string]*Session{}

	var all []*Session
	for _, l := range slices.Sorted(slices.Values(in.Lines)) {
		f := strings.Fields(l)
		t, err := time.Parse(time.TimeOnly, f[0])
		if err != nil || len(f) != 3 {
			continue
		}
		s := open[f[1]]
		if s == nil || t.Sub(s.last) > gap {
			s = &Session{User: f[1], first: t}
			open[s.User] = s
			all = append(all, s)
		}
		s.last, s.Pages = t, append(s.Pages, f[2])
	}
	return all, nil
}
