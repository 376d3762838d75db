// Assigns registers to variables by colouring their live ranges.
package register_colouring

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// Input is the tool's arguments.
type Input struct {
	// half-open live range of each variable
	Ranges map[string][2]int `json:"ranges"`
	// registers available
	Registers int `json:"registers"`
}

type Location interface{ fmt.Stringer }

type Reg int

type Spill struct{ Offset int }

func (r Reg) String() string { return "r" + strconv.Itoa(int(r)) }

func (s *Spill) String() string { return fmt.Sprintf("[sp+%#x]", s.Offset) }

func Run(ctx context.Context, in Input) (string, error) {
	names := slices.Sorted(maps.Keys(in.Ranges))
	where := map[string]Location{}
	offset := 0
vars:
	for _, v := range names {
	regs:
		for r := range Reg(in.Registers) {
			for other, loc := range where {
				if a, b := in.Ranges[v], in.Ranges[other]; loc == r && a[0] < b[1] && b[0] < a[1] {
					continue regs
				}
			}
			where[v] = r
			continue vars
		}
		offset += 16
		where[v] = &Spill{offset}
	}
	return fmt.Sprint(where), nil
}
