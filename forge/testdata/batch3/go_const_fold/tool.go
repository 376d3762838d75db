// Evaluates Go constant expressions exactly.
package go_const_fold

import (
	"context"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
)

// Input is the tool's arguments.
type Input struct {
	// constant expressions
	Exprs []string `json:"exprs"`
}

func fold(e ast.Expr) constant.Value {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return constant.MakeFromLiteral(e.Value, e.Kind, 0)
	case *ast.UnaryExpr:
		return constant.UnaryOp(e.Op, fold(e.X), 0)
	case *ast.BinaryExpr:
		x, y := fold(e.X), fold(e.Y)
		if e.Op == token.SHL || e.Op == token.SHR {
			n, _ := constant.Uint64Val(y)
			return constant.Shift(x, e.Op, uint(n))
		}
		return constant.BinaryOp(x, e.Op, y)
	default:
		return constant.MakeUnknown()
	}
}

func Run(ctx context.Context, in Input) ([][]string, error) {

	var out [][]string
	for _, src := range in.Exprs {
		e, err := parser.ParseExpr(src)
		if err != nil {
			return nil, err
		}
		v := fold(e)
		out = append(out, []string{v.Kind().String(), v.ExactString()})
	}
	return out, nil
}
