// Package randprog writes random, well-typed, terminating plugins whose results
// the compiler fixes, for comparing the interpreter with it.
package randprog

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
)

// common declares the types and helpers that every program has.
//
//go:embed common.go.txt
var common string

type variable struct{ name, typ string }

type function struct {
	name    string
	params  []string
	results []string
}

type generator struct {
	*rand.Rand
	text      strings.Builder
	scope     []variable
	functions []function
	labels    []string // of the loops around this point, within its function
	results   []string // of the function being written
	names     int
}

// Generate returns the program for a seed. Its Run takes struct{} and returns
// lines of text.
func Generate(pkg string, seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.line("package %s\n%s", pkg, common)
	// One variable of each type means that any expression can be had.
	for _, typ := range allTypes {
		v := variable{g.name("g"), typ}
		g.line("var %s %s = %s", v.name, typ, g.literal(typ))
		g.scope = append(g.scope, v)
	}
	for range 5 {
		g.function()
	}
	g.line("func Run(context.Context, struct{}) ([]string, error) {")
	for _, fn := range g.functions {
		// The interpreter treats a call in a loop in its own way.
		g.line("try(func() { %s { %s = %s } })", oneOf(g, "", "for range 2"), strings.Repeat(", _", len(fn.results))[2:], g.call(fn, 1))
		g.report()
	}
	g.line("return lines, nil\n}")
	return g.text.String()
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) function() {
	fn, outer := function{name: g.name("f")}, len(g.scope)
	var params, results []string
	for range g.IntN(4) {
		v := variable{g.name("p"), oneOf(g, allTypes...)}
		fn.params, params, g.scope = append(fn.params, v.typ), append(params, v.name+" "+v.typ), append(g.scope, v)
	}
	var firstValues []string
	for range 1 + g.IntN(2) {
		v := variable{g.name("r"), oneOf(g, allTypes...)}
		firstValues = append(firstValues, v.name+" = "+g.literal(v.typ))
		fn.results, results, g.scope = append(fn.results, v.typ), append(results, v.name+" "+v.typ), append(g.scope, v)
	}
	g.results = fn.results
	g.line("func %s(%s) (%s) {\n%s", fn.name, strings.Join(params, ", "), strings.Join(results, ", "), strings.Join(firstValues, "\n"))
	g.line("if fuel--; fuel < 0 {\nreturn\n}")
	g.functions = append(g.functions, fn) // it may call itself
	g.block(8, 3)
	g.line("return %s\n}", g.list(fn.results, 2))
	g.scope = g.scope[:outer]
}

// report prints some of the variables in scope.
func (g *generator) report() {
	for range 4 {
		g.line("say(%s)", printable(g.scope[len(g.scope)-1-g.IntN(g.IntN(len(g.scope))+1)]))
	}
}

// printable shows a variable without its address.
func printable(v variable) string {
	switch v.typ {
	case "*Point":
		return "*" + v.name
	case "func(int) int":
		return v.name + " != nil"
	}
	return v.name
}
