// Solves a linear system exactly.
package rational_solve

import (
	"context"
	"errors"
	"math/big"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// the augmented matrix
	Rows [][]int64 `json:"rows"`
}

var errSingular = errors.New("singular matrix")

func Run(ctx context.Context, in Input) ([]*big.Rat, error) {
	n := len(in.Rows)
	m := make([][]*big.Rat, n)
	for i, row := range in.Rows {
		for _, v := range row {
			m[i] = append(m[i], big.NewRat(v, 1))
		}
	}
	for c := range n {
		p := slices.IndexFunc(m[c:], func(r []*big.Rat) bool { return r[c].Sign() != 0 })
		if p < 0 {
			return nil, errSingular
		}
		m[c], m[c+p] = m[c+p], m[c]
		inv := new(big.Rat).Inv(m[c][c])
		for _, v := range m[c] {
			v.Mul(v, inv)
		}
		for r := range n {
			if r == c {
				continue
			}
			var f, t big.Rat
			f.Set(m[r][c])
			for k, v := range m[r] {
				v.Sub(v, t.Mul(&f, m[c][k]))
			}
		}
	}

	var xs []*big.Rat
	for _, row := range m {
		xs = append(xs, row[n])
	}
	return xs, nil
}
