// Computes Reed-Solomon parity bytes over GF(256).
package galois_parity

import (
	"context"
	"fmt"
)

// Input is the tool's arguments.
type Input struct {
	// the message
	Text string `json:"text"`
	// number of parity bytes
	Parity int `json:"parity"`
}

type gf byte

var exps, logs = tables()

func tables() (e [255]gf, l [256]int) {
	x := gf(1)
	for i := range e {
		e[i], l[x] = x, i
		x = x<<1 ^ x>>7*0x1d
	}
	return
}

func (a gf) mul(b gf) gf {
	if a == 0 || b == 0 {
		return 0
	}
	return exps[(logs[a]+logs[b])%len(exps)]
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	gen := []gf{1}
	for _, root := range exps[:in.Parity] {
		gen = append(gen, 0)
		for j := len(gen) - 1; j > 0; j-- {
			gen[j] ^= gen[j-1].mul(root)
		}
	}
	msg := append([]gf(in.Text), make([]gf, in.Parity)...)
	for i := range len(in.Text) {
		lead := msg[i]
		for j, g := range gen {
			msg[i+j] ^= g.mul(lead)
		}
	}
	return map[string]any{"generator": fmt.Sprint(gen), "parity": fmt.Sprintf("%x", msg[len(in.Text):])}, nil
}
