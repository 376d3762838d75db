// Compresses text with LZW and expands it again.
package lzw_codec

import (
	"context"
)

// Input is the tool's arguments.
type Input struct {
	// text to compress
	Text string `json:"text"`
}

type code uint16

func compress(s []byte) (out []code) {
	dict := map[string]code{}
	for i := range 256 {
		dict[string([]byte{byte(i)})] = code(i)
	}

	var w []byte
	for _, c := range s {
		if _, ok := dict[string(append(w, c))]; !ok {
			out = append(out, dict[string(w)])
			next := code(len(dict))
			dict[string(append(w, c))] = next
			w = nil
		}
		w = append(w, c)
	}
	return append(out, dict[string(w)])
}

func expand(cs []code) string {

	var table []string

	var prev, out string
	for _, c := range cs {
		var cur string
		switch i := int(c) - 256; {
		case i < 0:
			cur = string([]byte{byte(c)})
		case i < len(table):
			cur = table[i]
		default:
			cur = prev + prev[:1]
		}
		if prev != "" {
			table = append(table, prev+cur[:1])
		}
		out += cur
		prev = cur
	}
	return out
}

func Run(ctx context.Context, in Input) (map[string]any, error) {
	cs := compress([]byte(in.Text))
	return map[string]any{"codes": cs, "back": expand(cs)}, nil
}
