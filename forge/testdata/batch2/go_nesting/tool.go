// Reports how deeply each call is nested in Go control flow.
package go_nesting

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
)

// Input is the tool's arguments.
type Input struct {
	// Go source text
	Source string `json:"source"`
}

type visitor struct {
	depth int
	calls map[string]int
}

func (v visitor) Visit(n ast.Node) ast.Visitor {
	switch n := n.(type) {
	case nil:
		return nil
	case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt:
		v.depth++
	case *ast.CallExpr:
		v.calls[name(n.Fun)] = v.depth
	}
	return v
}

func name(e ast.Expr) string {
	if s, ok := e.(*ast.SelectorExpr); ok {
		return name(s.X) + "." + s.Sel.Name
	}
	return fmt.Sprint(e)
}

func Run(ctx context.Context, in Input) (map[string]int, error) {
	f, err := parser.ParseFile(token.NewFileSet(), "", in.Source, 0)
	if err != nil {
		return nil, err
	}
	v := visitor{calls: map[string]int{}}
	ast.Walk(v, f)
	return v.calls, nil
}
