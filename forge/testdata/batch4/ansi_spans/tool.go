// Splits ANSI-coloured text into styled spans.
package ansi_spans

import (
	"context"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// terminal output
	Text string `json:"text"`
}

type Attr uint8

const (
	Bold Attr = 1 << iota
	_
	_
	Underline
)

type Style struct {
	Attr   Attr   `json:"attr,omitempty"`
	Colour string `json:"colour,omitempty"`
}

type Span struct {
	Text  string `json:"text"`
	Style Style  `json:"style,omitzero"`
}

var colours = [...]string{31 - 30: "red", 32 - 30: "green", 7: "white"}

func Run(ctx context.Context, in Input) ([]Span, error) {

	var st Style

	var out []Span
	for rest, more := in.Text, true; more; {
		var text, codes string
		text, rest, more = strings.Cut(rest, "\x1b[")
		out = append(out, Span{text, st})
		codes, rest, _ = strings.Cut(rest, "m")
		for c := range strings.SplitSeq(codes, ";") {
			switch n, _ := strconv.Atoi(c); n {
			default:
				if n >= 30 && n < 30+len(colours) {
					st.Colour = colours[n-30]
				}
			case 0:
				st = Style{}
			case 1, 4:
				st.Attr |= 1 << (n - 1)
			case 22:
				st.Attr &^= Bold
			}
		}
	}
	return out, nil
}
