// Computes WCAG contrast ratios of colours against a background.
package colour_contrast

import (
	"context"
	"fmt"
	"math"
)

// Input is the tool's arguments.
type Input struct {
	// background colour
	Background RGB `json:"background"`
	// foreground colours
	Colours []RGB `json:"colours"`
}

type RGB struct{ R, G, B uint8 }

func (c *RGB) UnmarshalText(b []byte) error {
	_, err := fmt.Sscanf(string(b), "#%02x%02x%02x", &c.R, &c.G, &c.B)
	return err
}

func (c RGB) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "rgb(%d,%d,%d)", c.R, c.G, c.B), nil
}

func (c RGB) luminance() float64 {
	lin := func(v uint8) float64 {
		f := float64(v) / math.MaxUint8
		if f <= .03928 {
			return f / 12.92
		}
		return math.Pow((f+.055)/1.055, 2.4)
	}
	return .2126*lin(c.R) + .7152*lin(c.G) + .0722*lin(c.B)
}

type Grade struct {
	Ratio   float64
	AA      bool
	Inverse RGB
}

func Run(ctx context.Context, in Input) (map[RGB]Grade, error) {
	out := map[RGB]Grade{}
	for _, c := range in.Colours {
		a, b := c.luminance()+.05, in.Background.luminance()+.05
		r := max(a, b) / min(a, b)
		out[c] = Grade{math.Round(r*100) / 100, r >= 4.5, RGB{^c.R, ^c.G, ^c.B}}
	}
	return out, nil
}
