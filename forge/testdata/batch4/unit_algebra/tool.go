// Multiplies physical quantities and tracks their dimensions.
package unit_algebra

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// products and quotients of quantities
	Exprs []string `json:"exprs"`
}

const (
	length = iota
	mass
	duration
	dims
)

type Quantity struct {
	V   float64
	Dim [dims]int8
}

var units = map[string]*Quantity{
	"m":  {1, [dims]int8{length: 1}},
	"km": {1e3, [dims]int8{length: 1}},
	"kg": {1, [dims]int8{mass: 1}},
	"s":  {1, [dims]int8{duration: 1}},
	"h":  {60 * 60, [dims]int8{duration: 1}},
}

func (q Quantity) String() string {
	s := fmt.Sprintf("%.5g", q.V)
	for i, name := range [dims]string{"m", "kg", "s"} {
		if q.Dim[i] != 0 {
			s += fmt.Sprintf(" %s^%d", name, q.Dim[i])
		}
	}
	return s
}

func Run(ctx context.Context, in Input) (map[string]Quantity, error) {
	out := map[string]Quantity{}
	for _, e := range in.Exprs {
		acc := Quantity{V: 1}
		for t := range slices.Chunk(strings.Fields("* "+e), 3) {
			term := (*[3]string)(t)
			v, err := strconv.ParseFloat(term[1], 64)
			if err != nil {
				return nil, err
			}
			u, sign := *units[term[2]], int8(1)
			if u.V *= v; term[0] == "/" {
				u.V, sign = 1/u.V, -1
			}
			acc.V *= u.V
			for i, d := range u.Dim {
				acc.Dim[i] += sign * d
			}
		}
		out[acc.String()] = acc
	}
	return out, nil
}
