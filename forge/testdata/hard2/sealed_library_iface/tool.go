// Satisfies a sealed library interface by embedding.
package sealed_library_iface

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
)

type Input struct{ N int }

type Mine struct {
	*ast.Ident
	Extra int
}
type V map[string]int

func (v V) Visit(n ast.Node) ast.Visitor {
	v[fmt.Sprintf("%T", n)]++
	if _, ok := n.(Mine); ok {
		return nil
	}
	return v
}

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	e, _ := parser.ParseExpr("a + f(1)")
	e.(*ast.BinaryExpr).X = Mine{ast.NewIdent("z"), in.N}
	v := V{}
	ast.Walk(v, e)
	p(v, e.(*ast.BinaryExpr).X.(Mine).Extra, e.Pos())
	return out, nil
}
