package lower

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/stdlib"
	"github.com/mentask-go/mentask/internal/limits"
)

const needsToolchain = "do without it, or install Go so that the plugin is built natively"

// refuseBySyntax refuses what can be told from the syntax alone.
func (p *program) refuseBySyntax() {
	file := p.plugin.files[0]
	for _, group := range file.Comments {
		for _, c := range group.List {
			if directive, _, _ := strings.Cut(c.Text, " "); directive == "//go:linkname" {
				p.pos = c.Pos()
				p.refuse(directive+" needs the compiler", "put the code in the source")
			}
		}
	}
	for _, spec := range file.Imports {
		// Without tzdata's copy, time zones come from the system.
		if path, _ := strconv.Unquote(spec.Path.Value); !stdlib.Linked(path) && path != "time/tzdata" {
			p.pos = spec.Path.Pos()
			p.refuse("package "+path+" is not in the interpreter", needsToolchain)
		}
	}
	idents(file, p.refuseSymbol)
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body == nil {
			p.pos = fn.Pos()
			p.refuse("func "+fn.Name.Name+" has no body", "give it one")
		}
		if countBranches(decl) > limits.InterpretedBranches {
			p.pos = decl.Pos()
			p.refuse(fmt.Sprintf("this declaration has over %d branches", limits.InterpretedBranches), "split it up, or use a table")
		}
	}
	p.pos = file.Package
}

func countBranches(decl ast.Decl) (count int) {
	for n := range ast.Preorder(decl) {
		switch n := n.(type) {
		case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.CommClause, *ast.LabeledStmt:
			count++
		case *ast.CaseClause:
			count += len(n.List)
		case *ast.BinaryExpr:
			if isLogical(n) {
				count++
			}
		}
	}
	return count
}

func (p *program) refuseSymbol(id *ast.Ident) {
	obj := p.plugin.info.Uses[id]
	if obj == nil || obj.Pkg() == nil || obj.Pkg() == p.plugin.pkg {
		return
	}
	p.pos = id.Pos()
	name := obj.Pkg().Path() + "." + obj.Name()
	switch name {
	case "runtime.Caller", "runtime.Callers", "runtime.CallersFrames", "runtime.FuncForPC",
		"log.Lshortfile", "log.Llongfile", "log/slog.AddSource":
		p.refuse(name+" would describe the interpreter, not the plugin", "pass names and positions as strings")
	case "runtime.SetFinalizer":
		p.refuse(name+" would run late or never, as the interpreter holds on to values", "release what the object holds with defer")
	case "database/sql.Open", "database/sql.Drivers":
		isDriver := func(pkg *types.Package) bool { return pkg.Path() == stdlib.SQLitePath }
		if p.plugin.library(id) != nil && !slices.ContainsFunc(p.plugin.pkg.Imports(), isDriver) {
			p.refuse(name+" would find a driver that the plugin does not import", `add the import _ "`+stdlib.SQLitePath+`"`)
		}
	}
	if p.plugin.library(id) != nil && needsSymbol(obj) && stdlib.Lookup(obj.Pkg().Path(), obj.Name()) == nil {
		p.refuse(fmt.Sprintf("%s is not in the interpreter", name), needsToolchain)
	}
}

// needsSymbol reports whether obj exists at run time. Constants are folded,
// and generics are instantiated.
func needsSymbol(obj types.Object) bool {
	switch obj := obj.(type) {
	case *types.Var:
		return true
	case *types.Func:
		return obj.Signature().TypeParams().Len() == 0
	case *types.TypeName:
		named, ok := obj.Type().(*types.Named)
		iface, isInterface := obj.Type().Underlying().(*types.Interface)
		return ok && named.TypeParams().Len() == 0 && (!isInterface || iface.IsMethodSet())
	}
	return false
}
