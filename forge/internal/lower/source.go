package lower

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"runtime"

	"github.com/mentask-go/mentask/forge/internal/stdlib"
)

// PluginPath is a plugin's import path, which shows in the names of generic
// types. The native engine builds it under the same one.
const PluginPath = "mentask/plugin"

// A source is a type-checked package.
type source struct {
	fset     *token.FileSet
	importer types.Importer
	files    []*ast.File
	pkg      *types.Package
	info     *types.Info
	names    map[token.Pos]bool
}

func checkPlugin(filename string, src []byte) (*source, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, filename, src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	s := &source{fset: fset, importer: stdlib.Importer(fset), files: []*ast.File{file}}
	return s, s.typeCheck(PluginPath, file.Name.Name)
}

func (s *source) typeCheck(path, name string) (err error) {
	s.info = &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Instances:    map[*ast.Ident]types.Instance{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
	config := types.Config{Importer: s.importer, GoVersion: "go1.26", Sizes: sizes()}
	s.pkg = types.NewPackage(path, name)
	return types.NewChecker(&config, s.fset, s.pkg, s.info).Files(s.files)
}

func sizes() types.Sizes { return types.SizesFor("gc", runtime.GOARCH) }

// library returns what id names if that is a package-level object of an import.
func (s *source) library(id *ast.Ident) types.Object {
	obj := s.info.Uses[id]
	if obj == nil || obj.Pkg() == nil || obj.Pkg() == s.pkg || obj.Parent() != obj.Pkg().Scope() {
		return nil
	}
	return obj
}

// idents calls visit for each identifier under n, in source order.
func idents(n ast.Node, visit func(*ast.Ident)) {
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok {
			visit(id)
		}
	}
}

// isName reports whether an identifier begins at pos.
func (s *source) isName(pos token.Pos) bool {
	if s.names == nil {
		s.names = map[token.Pos]bool{}
		idents(s.files[0], func(id *ast.Ident) { s.names[id.Pos()] = id.Pos().IsValid() })
	}
	return s.names[pos]
}

// site returns pos as "line:column", or "" if it is not in the package's first file.
func (s *source) site(pos token.Pos) string {
	if pos < s.files[0].FileStart || pos > s.files[0].FileEnd {
		return ""
	}
	at := s.fset.PositionFor(pos, false)
	return fmt.Sprintf("%d:%d", at.Line, at.Column)
}
