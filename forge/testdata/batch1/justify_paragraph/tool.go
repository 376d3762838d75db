// Wraps and fully justifies a paragraph.
package justify_paragraph

import (
	"context"
	"strings"
	"unicode/utf8"
)

// Input is the tool's arguments.
type Input struct {
	// paragraph to wrap
	Text string `json:"text"`
	// line width in characters
	Width int `json:"width"`
}

func pad(words []string, spare int) string {

	var b strings.Builder
	gaps := len(words) - 1
	for i, w := range words {
		b.WriteString(w)
		if i < gaps {
			n := spare / gaps
			if i < spare%gaps {
				n++
			}
			b.WriteString(strings.Repeat(" ", n))
		}
	}
	return b.String()
}

func Run(ctx context.Context, in Input) ([]string, error) {

	var lines, cur []string
	used := 0
	for w := range strings.FieldsSeq(in.Text) {
		n := utf8.RuneCountInString(w)
		if used+len(cur)+n > in.Width {
			lines = append(lines, pad(cur, in.Width-used))
			cur, used = cur[:0], 0
		}
		cur = append(cur, w)
		used += n
	}
	return append(lines, strings.Join(cur, " ")), nil
}
