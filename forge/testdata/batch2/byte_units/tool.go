// Parses and prints sizes in binary units.
package byte_units

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// sizes with a unit
	Sizes []string `json:"sizes"`
}

type Size float64

const (
	B Size = 1 << (10 * iota)
	KiB
	MiB
	GiB
	TiB
	_
	EiB
)

var units = []struct {
	Size
	name string
}{{EiB, "EiB"}, {TiB, "TiB"}, {GiB, "GiB"}, {MiB, "MiB"}, {KiB, "KiB"}, {B, "B"}}

func (s Size) String() string {
	for _, u := range units {
		if s >= u.Size {
			return fmt.Sprintf("%.2f %s", float64(s/u.Size), u.name)
		}
	}
	return "0 B"
}

func (s *Size) Set(text string) error {
	for _, u := range units {
		if num, ok := strings.CutSuffix(text, u.name); ok {
			f, err := strconv.ParseFloat(num, 64)
			*s = Size(f) * u.Size
			return err
		}
	}
	return strconv.ErrSyntax
}

func Run(ctx context.Context, in Input) ([]string, error) {

	var out []string

	var total Size
	for _, text := range in.Sizes {
		var s Size
		if err := s.Set(text); err != nil {
			out = append(out, fmt.Sprint(errors.Is(err, strconv.ErrSyntax), err))
			continue
		}
		total += s
		out = append(out, fmt.Sprint(s))
	}
	return append(out, fmt.Sprintf("%v = %.0f", total, total)), nil
}
