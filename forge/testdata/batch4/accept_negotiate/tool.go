// Picks a media type from Accept headers.
package accept_negotiate

import (
	"context"
	"fmt"
	"iter"
	"mime"
	"path"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// types the server can produce
	Offers []string `json:"offers"`
	// Accept header values
	Headers []string `json:"headers"`
}

type pref struct {
	pattern string
	q       float64
}

func parse(h string) iter.Seq2[pref, error] {
	return func(yield func(pref, error) bool) {
		for part := range strings.SplitSeq(h, ",") {
			t, params, err := mime.ParseMediaType(part)
			p := pref{t, 1}
			if q, ok := params["q"]; ok {
				p.q, err = strconv.ParseFloat(q, 64)
			}
			if !yield(p, err) {
				return
			}
		}
	}
}

type Choice struct {
	Type string
	Q    float64
}

func Run(ctx context.Context, in Input) ([]*Choice, error) {
	out := make([]*Choice, len(in.Headers))
	for i, h := range in.Headers {
		for p, err := range parse(h) {
			if err != nil {
				return nil, fmt.Errorf("header %d: %w", i, err)
			}
			for _, o := range in.Offers {
				if ok, _ := path.Match(p.pattern, o); ok && (out[i] == nil || p.q > out[i].Q) {
					out[i] = &Choice{o, p.q}
				}
			}
		}
	}
	return out, nil
}
