package check

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Capabilities are the words of //mentask:allow, sorted.
type Capabilities []string

// Has reports whether the capability is held. Writing includes reading.
func (c Capabilities) Has(name string) bool {
	return slices.Contains(c, name) || (name == "read" && slices.Contains(c, "write"))
}

// Env lists the variables that the plugin may see.
func (c Capabilities) Env() []string {
	var names []string
	for _, word := range c {
		if name, ok := strings.CutPrefix(word, "env="); ok {
			names = append(names, name)
		}
	}
	return names
}

// ReadOnly reports whether the plugin can do no more than compute and read.
func (c Capabilities) ReadOnly() bool {
	return len(c) == 0 || (len(c) == 1 && c[0] == "read")
}

func (c *Capabilities) add(word string) error {
	if address, ok := strings.CutPrefix(word, "net="); ok {
		return c.addHost(address)
	}
	name, isEnv := strings.CutPrefix(word, "env=")
	switch {
	case isEnv && (!token.IsIdentifier(name) || name == "NAME"):
		return fmt.Errorf("%q does not name a variable; write one env=… for each, such as env=GITHUB_TOKEN", word)
	case !isEnv && !slices.Contains([]string{"read", "write", "exec", "net", "tools", "store", "model"}, word):
		return fmt.Errorf("unknown capability %q; there are read, write, exec, net, net=HOST, tools, store, model and env=NAME", word)
	}
	c.insert(word)
	return nil
}

func (c *Capabilities) insert(word string) {
	if i, found := slices.BinarySearch(*c, word); !found {
		*c = slices.Insert(*c, i, word)
	}
}

// checkCapabilities compares the symbols used with the capabilities declared. It only
// gives an early and helpful error: code can evade it, by reflection for example, and
// it is the kernel that enforces the capabilities.
func (u *unit) checkCapabilities(spec *Spec) {
	type use struct {
		pos          token.Pos
		symbol, need string
	}
	var missing []use
	wanted := slices.Clone(spec.Allow)
	firstArg := map[*ast.Ident]string{}
	for n := range ast.Preorder(u.file) {
		if call, ok := n.(*ast.CallExpr); ok && len(call.Args) > 0 {
			if v := u.info.Types[call.Args[0]].Value; v != nil && v.Kind() == constant.String {
				firstArg[lastIdent(call.Fun)] = constant.StringVal(v)
			}
		}
		if call, ok := n.(*ast.CallExpr); ok && u.opensDatabaseFile(call) && !wanted.Has("read") {
			wanted.insert("read")
			missing = append(missing, use{call.Pos(), "sql.Open of a file", "read"})
		}
		spec.LeavesState = spec.LeavesState || u.changesLibrary(n)
		id, ok := n.(*ast.Ident)
		if !ok {
			continue
		}
		pkg, name := u.librarySymbol(id)
		spec.LeavesState = spec.LeavesState || leavesState(pkg, name)
		need := capabilityOf(pkg, name)
		if need == "net" && spec.Allow.networked() {
			continue
		}
		if need == "env" {
			need = envCapability(name, firstArg[id], spec.Allow)
		}
		if need != "" && !spec.Allow.Has(need) && !slices.Contains(wanted, need) {
			wanted.insert(need)
			missing = append(missing, use{id.Pos(), u.info.Uses[id].Pkg().Name() + "." + name, need})
		}
	}
	if wanted.Has("write") {
		wanted = slices.DeleteFunc(wanted, func(word string) bool { return word == "read" })
	}
	for _, m := range missing {
		u.report(m.pos, "%s needs the capability %s; put this line above the package clause: //mentask:allow %s", m.symbol, m.need, strings.Join(wanted, " "))
	}
}

// envCapability returns the capability that a call of an environment function needs.
// It names the variable if the source does.
func envCapability(function, argument string, allow Capabilities) string {
	switch {
	case (function == "Getenv" || function == "LookupEnv") && token.IsIdentifier(argument):
		return "env=" + argument
	case function == "UserHomeDir" || function == "UserCacheDir" || function == "UserConfigDir":
		return "env=HOME"
	case len(allow.Env()) > 0 || (function == "Environ" && allow.Has("exec")):
		return ""
	}
	return "env=NAME"
}

// librarySymbol returns the import path and the name of what id refers to, with
// a method as Type.Method. Both are empty for the plugin's own names and fields.
func (u *unit) librarySymbol(id *ast.Ident) (pkg, name string) {
	obj := u.info.Uses[id]
	if obj == nil || obj.Pkg() == nil || obj.Pkg() == u.pkg {
		return "", ""
	}
	if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
		recv := fn.Signature().Recv().Type()
		if p, ok := recv.(*types.Pointer); ok {
			recv = p.Elem()
		}
		if named, ok := types.Unalias(recv).(*types.Named); ok {
			return obj.Pkg().Path(), named.Obj().Name() + "." + obj.Name()
		}
	}
	if obj.Parent() != obj.Pkg().Scope() {
		return "", ""
	}
	return obj.Pkg().Path(), obj.Name()
}

// changesLibrary reports whether n assigns to a variable of the standard
// library, or takes its address.
func (u *unit) changesLibrary(n ast.Node) bool {
	var targets []ast.Expr
	switch n := n.(type) {
	case *ast.AssignStmt:
		targets = n.Lhs
	case *ast.IncDecStmt:
		targets = []ast.Expr{n.X}
	case *ast.UnaryExpr:
		if _, literal := n.X.(*ast.CompositeLit); n.Op == token.AND && !literal {
			targets = []ast.Expr{n.X}
		}
	}
	for _, target := range targets {
		for part := range ast.Preorder(target) {
			if id, ok := part.(*ast.Ident); ok {
				_, isVar := u.info.Uses[id].(*types.Var)
				if pkg, _ := u.librarySymbol(id); isVar && pkg != "" {
					return true
				}
			}
		}
	}
	return false
}

func lastIdent(e ast.Expr) *ast.Ident {
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		return sel.Sel
	}
	id, _ := ast.Unparen(e).(*ast.Ident)
	return id
}
