// Differentiates a polynomial symbolically and evaluates the result.
package symbolic_derive

import (
	"context"
	"fmt"
	"strconv"
)

// Input is the tool's arguments.
type Input struct {
	// coefficients, highest power first
	Coeffs []float64 `json:"coeffs"`
	// point to evaluate at
	At float64 `json:"at"`
}

type Expr interface {
	fmt.Stringer
	Eval(x float64) float64
	D() Expr
}

type (
	Num float64
	X   struct{}
	Add struct{ L, R Expr }
	Mul [2]Expr
)

func (n Num) String() string { return strconv.FormatFloat(float64(n), 'g', -1, 64) }

func (n Num) Eval(float64) float64 { return float64(n) }

func (Num) D() Expr { return Num(0) }

func (X) String() string { return "x" }

func (X) Eval(x float64) float64 { return x }

func (X) D() Expr { return Num(1) }

func (a Add) String() string { return fmt.Sprintf("(%v + %v)", a.L, a.R) }

func (a Add) Eval(x float64) float64 { return a.L.Eval(x) + a.R.Eval(x) }

func (a Add) D() Expr { return sum(a.L.D(), a.R.D()) }

func (m Mul) String() string { return fmt.Sprintf("%s*%s", m[0], m[1]) }

func (m Mul) Eval(x float64) float64 { return m[0].Eval(x) * m[1].Eval(x) }

func (m Mul) D() Expr { return sum(Mul{m[0].D(), m[1]}, Mul{m[0], m[1].D()}) }

func sum(a, b Expr) Expr {
	if b == Num(0) {
		return a
	}
	return Add{a, b}
}

func Run(ctx context.Context, in Input) (map[string]float64, error) {

	var e Expr = Num(in.Coeffs[0])
	for _, c := range in.Coeffs[1:] {
		e = sum(Mul{e, X{}}, Num(c))
	}
	return map[string]float64{e.String(): e.Eval(in.At), e.D().String(): e.D().Eval(in.At)}, nil
}
