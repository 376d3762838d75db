// Builds a numbered table of contents from Markdown.
package markdown_toc

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Input is the tool's arguments.
type Input struct {
	// the Markdown document
	Text string `json:"text"`
}

func slug(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		case r == ' ' || r == '-':
			return '-'
		}
		return -1
	}, s)
}

func Run(ctx context.Context, in Input) ([]string, error) {

	var (
		counters [6]int
		fenced   bool
		out      []string
		used     = map[string]int{}
	)
	for _, l := range strings.Split(in.Text, "\n") {
		if strings.HasPrefix(l, "```") {
			fenced = !fenced
		}
		level := len(l) - len(strings.TrimLeft(l, "#"))
		if fenced || level == 0 {
			continue
		}
		counters[level-1]++
		clear(counters[level:])
		title := strings.TrimSpace(l[level:])
		id := slug(title)
		if used[id]++; used[id] > 1 {
			id += "-" + strconv.Itoa(used[id]-1)
		}
		num := strings.ReplaceAll(strings.Trim(fmt.Sprint(counters[:level]), "[]"), " ", ".")
		out = append(out, fmt.Sprintf("%*s%s [%s](#%s)", 2*(level-1), "", num, title, id))
	}
	return out, nil
}
