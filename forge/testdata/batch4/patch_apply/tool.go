// Applies unified diff hunks to a text.
package patch_apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// the original text
	Text string `json:"text"`
	// hunks, applied in order
	Patches []string `json:"patches"`
}

type Conflict struct {
	Line      int
	Want, Got string
}

func (c *Conflict) Error() string {
	return fmt.Sprintf("line %d: want %q, got %q", c.Line, c.Want, c.Got)
}

func apply(src []string, hunk string) ([]string, error) {
	header, body, _ := strings.Cut(hunk, "\n")

	var at int
	if _, err := fmt.Sscanf(header, "@@ -%d", &at); err != nil {
		return src, err
	}
	at--
	out := slices.Clone(src[:at])
	for _, l := range strings.Split(body, "\n") {
		op, text := l[0], l[1:]
		if op != '+' {
			if src[at] != text {
				return src, &Conflict{at + 1, text, src[at]}
			}
			at++
		}
		if op != '-' {
			out = append(out, text)
		}
	}
	return append(out, src[at:]...), nil
}

type Result struct {
	Lines    []string
	Failures []error
	Message  string
}

func Run(ctx context.Context, in Input) (Result, error) {
	r := Result{Lines: strings.Split(in.Text, "\n")}
	for _, p := range in.Patches {
		var err error
		if r.Lines, err = apply(r.Lines, p); err != nil {
			r.Failures = append(r.Failures, err)
		}
	}
	r.Message = fmt.Sprint(errors.Join(r.Failures...))
	return r, nil
}
