// Solves the n-queens puzzle with bit masks.
package queens_bitmask

import (
	"context"
	"iter"
	"math/bits"
)

// Input is the tool's arguments.
type Input struct {
	// board size
	N uint `json:"n"`
}

func solutions(n uint) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		full := uint16(1)<<n - 1

		var place func(cols, d1, d2 uint16, rows []int) bool
		place = func(cols, d1, d2 uint16, rows []int) bool {
			if cols == full {
				return yield(rows)
			}
			for free := full &^ (cols | d1 | d2); free != 0; free &= free - 1 {
				bit := free & -free
				if !place(cols|bit, (d1|bit)<<1, (d2|bit)>>1, append(rows[:len(rows):len(rows)], bits.TrailingZeros16(bit))) {
					return false
				}
			}
			return true
		}
		place(0, 0, 0, nil)
	}
}

func Run(_ context.Context, in Input) (out struct {
	Count  int
	Boards [][]int
}, _ error) {
	for s := range solutions(in.N) {
		out.Count++
		out.Boards = append(out.Boards, s)
	}
	return
}
