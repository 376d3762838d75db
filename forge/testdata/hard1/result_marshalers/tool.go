// Returns a result whose encoding depends on addressability and embedding.
package result_marshalers

import (
	"context"
)

type Input struct{ N int }

type P struct{ N int }

func (*P) MarshalJSON() ([]byte, error) { return []byte(`"ptr"`), nil }

type x struct{ Dup, OnlyX int }
type y struct {
	Dup int
	Tag int `json:"OnlyX"`
}
type Z int

func (z Z) IsZero() bool { return z == 3 }

type Out struct {
	x
	*y
	V      P
	S      []P
	A      [1]P
	M      map[string]P
	Z0, Z3 Z `json:",omitzero"`
	I      any
}

func Run(ctx context.Context, in Input) (Out, error) {
	return Out{x{1, 2}, &y{3, 4}, P{5}, []P{{6}}, [1]P{{7}}, map[string]P{"k": {8}}, 0, Z(in.N), &P{}}, nil
}
