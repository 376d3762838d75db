// Shifts and renumbers the cues of a SubRip file.
package subtitle_shift

import (
	"context"
	"html"
	"regexp"
	"strings"
	"time"
)

// Input is the tool's arguments.
type Input struct {
	// the subtitles
	Srt string `json:"srt"`
	// milliseconds to add
	ShiftMs int64 `json:"shift_ms"`
}

const layout = "15:04:05,000"

type stamp time.Time

func (s stamp) MarshalText() ([]byte, error) { return time.Time(s).AppendFormat(nil, layout), nil }

type Cue struct {
	N    int
	Span [2]stamp
	Text []string
}

var tags = regexp.MustCompile(`</?\w+>`)

func Run(ctx context.Context, in Input) ([]Cue, error) {

	var cues []Cue
	for block := range strings.SplitSeq(in.Srt, "\n\n") {
		lines := strings.Split(block, "\n")
		c := Cue{N: len(cues) + 1}
		early := false
		for i, s := range strings.SplitN(lines[1], " --> ", 2) {
			t, err := time.Parse(layout, s)
			if err != nil {
				return nil, err
			}
			moved := t.Add(time.Duration(in.ShiftMs) * time.Millisecond)
			early = early || moved.Year() < t.Year()
			c.Span[i] = stamp(moved)
		}
		if early {
			continue
		}
		for _, l := range lines[2:] {
			c.Text = append(c.Text, html.UnescapeString(tags.ReplaceAllString(l, "")))
		}
		cues = append(cues, c)
	}
	return cues, nil
}
