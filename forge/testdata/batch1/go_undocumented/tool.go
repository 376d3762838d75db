// Lists exported Go declarations that have no doc comment.
package go_undocumented

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
)

// Input is the tool's arguments.
type Input struct {
	// Go source text
	Source string `json:"source"`
}

type Finding struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	Line int    `json:"line"`
}

func Run(ctx context.Context, in Input) ([]Finding, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", in.Source, parser.ParseComments)
	if err != nil {
		return nil, err
	}

	var out []Finding
	report := func(kind string, ids ...*ast.Ident) {
		for _, id := range ids {
			if id.IsExported() {
				out = append(out, Finding{id.Name, kind, fset.Position(id.Pos()).Line})
			}
		}
	}
	for _, decl := range file.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			if d.Doc == nil {
				report("func", d.Name)
			}
		case *ast.GenDecl:
			if d.Doc != nil {
				continue
			}
			for _, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.TypeSpec:
					report(d.Tok.String(), s.Name)
				case *ast.ValueSpec:
					report(d.Tok.String(), s.Names...)
				}
			}
		}
	}
	return out, nil
}
