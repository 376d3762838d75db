package check

import (
	"fmt"
	"go/ast"
	"go/token"
	"time"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/internal/limits"
)

// runWithTimeout runs the type checker, and turns a panic or a timeout into an error.
// The checker runs inside the agent on untrusted source, and a few lines can make it
// panic or run for years. It cannot be stopped, so after a timeout its goroutine is
// abandoned.
func runWithTimeout(timeout time.Duration, check func()) error {
	done := make(chan any, 1)
	go func() {
		defer func() { done <- recover() }()
		check()
	}()
	select {
	case p := <-done:
		if p != nil {
			return fmt.Errorf("the type checker failed on this source (%v)", p)
		}
		return nil
	case <-time.After(timeout):
		return fmt.Errorf("the type checker did not finish in %s", timeout)
	}
}

// checkConstants refuses string constants that grow exponentially, as when each
// doubles the one before. It runs before type checking, so it goes by names and
// overestimates.
func (u *unit) checkConstants() {
	sizes := constantSizes{values: map[string][]ast.Expr{}, known: map[string]int{}}
	var names []*ast.Ident
	for n := range ast.Preorder(u.file) {
		if decl, ok := n.(*ast.GenDecl); ok && decl.Tok == token.CONST {
			var values []ast.Expr // a line with no values repeats those above
			for _, spec := range decl.Specs {
				spec := spec.(*ast.ValueSpec)
				if len(spec.Values) > 0 {
					values = spec.Values
				}
				for i, name := range spec.Names[:min(len(spec.Names), len(values))] {
					names, sizes.values[name.Name] = append(names, name), append(sizes.values[name.Name], values[i])
				}
			}
		}
	}
	for _, name := range names {
		if sizes.of(name.Name) > limits.PluginConstant {
			u.report(name.Pos(), "this constant grows past %s; build it at run time", fault.Size(limits.PluginConstant))
			return
		}
	}
}

type constantSizes struct {
	values map[string][]ast.Expr
	known  map[string]int
}

// of returns an upper bound on the length of a string constant with this name.
func (c constantSizes) of(name string) int {
	if size, ok := c.known[name]; ok {
		return size
	}
	c.known[name] = 0 // ends a cycle, as when a constant refers to an outer one of the same name
	for _, value := range c.values[name] {
		size := 0
		for n := range ast.Preorder(value) {
			switch n := n.(type) {
			case *ast.Ident:
				size += c.of(n.Name)
			case *ast.SelectorExpr, *ast.CallExpr:
				size++ // a library's constant, or a number turned into text
			case *ast.BasicLit:
				if n.Kind == token.STRING {
					size += len(n.Value)
				}
			}
		}
		c.known[name] = min(max(c.known[name], size), limits.PluginConstant+1)
	}
	return c.known[name]
}
