package lower

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/lower/prelude"
	"github.com/mentask-go/mentask/forge/internal/stdlib"
)

// replaceGenerics points each use of a generic library function at its
// stand-in, and returns the part of the prelude that those need.
func (p *program) replaceGenerics() *source {
	var uses []*ast.Ident
	ranged := rangedCalls(p.plugin.files[0])
	idents(p.plugin.files[0], func(id *ast.Ident) {
		if fn, ok := p.plugin.library(id).(*types.Func); ok && (needsStandIn(fn) || ranged[id] && splitsText(fn)) {
			uses = append(uses, id)
		}
	})
	standIn := func(id *ast.Ident) string {
		pkg := p.plugin.info.Uses[id].Pkg().Name()
		return strings.ToUpper(pkg[:1]) + pkg[1:] + id.Name
	}
	s := &source{fset: p.plugin.fset, importer: p.plugin.importer}
	if len(uses) > 0 {
		picker := readPrelude(s.fset)
		for _, id := range uses {
			if picker.decls[standIn(id)] == nil {
				p.pos = id.Pos()
				p.refuse("the generic function "+p.plugin.info.Uses[id].Pkg().Path()+"."+id.Name+" is not in the interpreter", needsToolchain)
			}
			picker.pick(standIn(id))
		}
		s.files = []*ast.File{picker.file()}
	}
	if err := s.typeCheck("prelude", "prelude"); err != nil {
		panic(err)
	}
	for _, id := range uses {
		p.plugin.info.Uses[id] = s.pkg.Scope().Lookup(standIn(id))
	}
	return s
}

// needsStandIn reports whether fn is generic and has no compiled instance that
// serves for all.
func needsStandIn(fn *types.Func) bool {
	path := fn.Pkg().Path()
	return fn.Signature().TypeParams().Len() > 0 && path != "unique" && stdlib.Lookup(path, fn.Name()) == nil
}

// rangedCalls returns the name f of each "range pkg.f(…)" in file.
func rangedCalls(file *ast.File) map[*ast.Ident]bool {
	names := map[*ast.Ident]bool{}
	for n := range ast.Preorder(file) {
		if loop, ok := n.(*ast.RangeStmt); ok {
			if call, ok := loop.X.(*ast.CallExpr); ok {
				if fn, ok := call.Fun.(*ast.SelectorExpr); ok {
					names[fn.Sel] = true
				}
			}
		}
	}
	return names
}

// splitsText reports whether fn is one of the iterators in prelude/strings.go.
func splitsText(fn *types.Func) bool {
	return slices.Contains([]string{"strings.Lines", "strings.SplitSeq", "strings.FieldsSeq", "bytes.Lines"}, fn.FullName())
}

// A picker gathers declarations of the prelude. Checking only those that are
// needed keeps lowering quick.
type picker struct {
	decls         map[string]ast.Decl // functions, types and imports, by name
	picked        map[string]bool
	imports, rest []ast.Decl
}

func readPrelude(fset *token.FileSet) *picker {
	pk := &picker{decls: map[string]ast.Decl{}, picked: map[string]bool{}}
	entries, err := prelude.Source.ReadDir(".")
	if err != nil {
		panic(err)
	}
	for _, entry := range entries {
		src, err := fs.ReadFile(prelude.Source, entry.Name())
		if err != nil {
			panic(err)
		}
		file, err := parser.ParseFile(fset, entry.Name(), src, parser.SkipObjectResolution)
		if err != nil {
			panic(err)
		}
		pk.index(file)
	}
	return pk
}

func (pk *picker) index(file *ast.File) {
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		name := path.Base(strings.TrimSuffix(imported, "/v2"))
		pk.decls[name] = &ast.GenDecl{Tok: token.IMPORT, Specs: []ast.Spec{spec}}
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			pk.decls[decl.Name.Name] = decl
		case *ast.GenDecl:
			if spec, ok := decl.Specs[0].(*ast.TypeSpec); ok {
				pk.decls[spec.Name.Name] = decl
			}
		}
	}
}

func (pk *picker) pick(name string) {
	decl := pk.decls[name]
	if decl == nil || pk.picked[name] {
		return
	}
	pk.picked[name] = true
	if gen, ok := decl.(*ast.GenDecl); ok && gen.Tok == token.IMPORT {
		pk.imports = append(pk.imports, decl)
		return
	}
	pk.rest = append(pk.rest, decl)
	idents(decl, func(id *ast.Ident) { pk.pick(id.Name) })
}

func (pk *picker) file() *ast.File {
	return &ast.File{Name: ast.NewIdent("prelude"), Decls: append(pk.imports, pk.rest...)}
}
