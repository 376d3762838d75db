// Formats data like xxd and totals byte classes.
package hexdump_view

import (
	"bytes"
	"context"
	"fmt"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// bytes to dump, in base64
	Data []byte `json:"data"`
	// bytes per row
	Width int `json:"width"`
}

var class = func() (t [256]string) {
	for i := range t {
		switch {
		case i < ' ', i == 0x7f:
			t[i] = "control"
		case i > 0x7f:
			t[i] = "high"
		default:
			t[i] = "text"
		}
	}
	return
}()

type Dump struct {
	Rows    []string
	Classes map[string]int
}

func Run(ctx context.Context, in Input) (Dump, error) {
	d := Dump{Classes: map[string]int{}}
	off := 0
	for row := range slices.Chunk(in.Data, in.Width) {
		text := bytes.Clone(row)
		for i, b := range row {
			d.Classes[class[b]]++
			if class[b] != "text" {
				text[i] = '.'
			}
		}
		d.Rows = append(d.Rows, fmt.Sprintf("%04x: %-*s |%s|", off, in.Width*3, fmt.Sprintf("% x", row), text))
		off += len(row)
	}
	return d, nil
}
