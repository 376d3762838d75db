// Generates text from a word chain with a fixed generator.
package markov_text

import (
	"context"
	"math/rand/v2"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// training text
	Text string `json:"text"`
	// generator seed
	Seed uint64 `json:"seed"`
	// words to generate
	Words int `json:"words"`
}

type splitmix uint64

func (s *splitmix) Uint64() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

type prefix [2]string

func (p *prefix) shift(w string) { *p = prefix{p[1], w} }

func Run(ctx context.Context, in Input) (string, error) {
	chain := map[prefix][]string{}

	var p prefix
	for w := range strings.FieldsSeq(in.Text) {
		chain[p] = append(chain[p], w)
		p.shift(w)
	}
	rng := rand.New((*splitmix)(&in.Seed))

	var out []string
	for p = (prefix{}); len(out) < in.Words && len(chain[p]) > 0; p.shift(out[len(out)-1]) {
		out = append(out, chain[p][rng.IntN(len(chain[p]))])
	}
	return strings.Join(out, " "), nil
}
