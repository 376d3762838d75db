// Parses 200 functions, and walks their syntax 50 times with a callback.
package fixture

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
)

const function = "func f(a, b int) { for _, x := range g(a) { if x > b && h(x, 1) { a = m.n(x + 2) } } }\n"

func Run(context.Context, string) (int, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+strings.Repeat(function, 200), 0)
	if err != nil {
		return 0, err
	}
	calls, branches, longest := map[string]int{}, 0, 0
	for range 50 {
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				longest = max(longest, len(n.Body.List))
			case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt:
				branches++
			case *ast.BinaryExpr:
				if n.Op == token.LAND || n.Op == token.LOR {
					branches++
				}
			case *ast.CallExpr:
				switch fn := n.Fun.(type) {
				case *ast.Ident:
					calls[fn.Name]++
				case *ast.SelectorExpr:
					calls[fn.Sel.Name]++
				}
			}
			return true
		})
	}
	return calls["g"] + calls["n"] + branches + longest, nil
}
