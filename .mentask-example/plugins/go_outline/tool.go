// Lists the types and functions of a Go file or package, each with its line and
// signature. It is much shorter than the code, so use it to find what to read.
//
//mentask:allow read
package go_outline

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

type Input struct {
	// a .go file, or a package's folder (its tests are left out)
	Path string `json:"path"`
	// list only exported names
	Exported bool `json:"exported,omitempty"`
}

func Run(ctx context.Context, in Input) (string, error) {
	files, err := goFiles(in.Path)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	fset := token.NewFileSet()
	for _, path := range files {
		file, err := parser.ParseFile(fset, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return "", err
		}
		add := func(name *ast.Ident, text string) {
			if name.IsExported() || !in.Exported {
				fmt.Fprintf(&out, "%s:%d: %s\n", path, fset.Position(name.Pos()).Line, text)
			}
		}
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				decl.Body = nil
				add(decl.Name, oneLine(decl))
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					if t, ok := spec.(*ast.TypeSpec); ok {
						head, _, _ := strings.Cut(oneLine(t), "{")
						add(t.Name, "type "+strings.TrimSpace(head))
					}
				}
			}
		}
	}
	return out.String(), nil
}

func goFiles(path string) ([]string, error) {
	if strings.HasSuffix(path, ".go") {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	var files []string
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), ".go") && !strings.HasSuffix(e.Name(), "_test.go") {
			files = append(files, filepath.Join(path, e.Name()))
		}
	}
	return files, err
}

// oneLine prints with no positions, so that the author's line breaks are dropped.
func oneLine(node ast.Node) string {
	var text strings.Builder
	printer.Fprint(&text, token.NewFileSet(), node)
	return strings.Join(strings.Fields(text.String()), " ")
}
