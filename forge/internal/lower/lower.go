// Package lower rewrites a plugin into a small, regular subset of Go that Yaegi
// runs right, or refuses it.
//
// Nothing of the plugin's syntax reaches Yaegi. It is type-checked and put in
// SSA form, which settles generics, closures, embedding and control flow; each
// instruction is then written back as a statement or two of a few fixed shapes,
// between labels and gotos. Types, constants, variables and library functions
// become symbols that package interpret supplies. Yaegi sees no method, no
// interface and no type declaration: only views (see package synth) of the
// memory that the library sees with the plugin's real types.
//
// The passes, in order: source.go, refuse.go, generics.go and order.go work on
// syntax; simplify.go and subexpressions.go on SSA; function.go drives the files
// that write each kind of instruction, with inline.go and steps.go for what is in
// a loop; outline.go moves rare branches out; variables.go and render.go make the text.
package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// Unsupported refuses valid Go that the interpreter would get wrong.
type Unsupported struct {
	Pos     token.Position
	What    string
	Instead string
}

func (e *Unsupported) Error() string { return fmt.Sprintf("%s: %s; %s", e.Pos, e.What, e.Instead) }

// internalFault begins the refusal of a plugin that made lowering panic.
const internalFault = "the interpreter could not translate this"

// A program is a plugin being lowered.
type program struct {
	*typeTable
	unit   *Unit
	plugin *source
	ssa    *ssa.Program
	marks  *marks

	symbols   map[string]string // names, by what they stand for
	names     map[*ssa.Function]string
	queue     []*ssa.Function
	summaries map[*ssa.Function]*summary
	usages    map[*ssa.Function]*usage
	boxed     []types.Type
	pos       token.Pos // the latest position in the plugin that was worked on

	// hasIndirectRecover is set if a function that calls recover might be called
	// other than by being deferred.
	hasIndirectRecover bool
}

// Lower lowers the plugin in src. Messages call the file filename. The error is
// an *Unsupported unless src is not valid Go.
func Lower(filename string, src []byte) (unit *Unit, err error) {
	plugin, err := checkPlugin(filename, src)
	if err != nil {
		return nil, err
	}
	p := &program{
		unit:      &Unit{File: filename, Entries: map[string]Entry{}, Funcs: map[string]*Func{}},
		plugin:    plugin,
		symbols:   map[string]string{},
		names:     map[*ssa.Function]string{},
		summaries: map[*ssa.Function]*summary{},
		usages:    map[*ssa.Function]*usage{},
		pos:       plugin.files[0].Package,
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Unsupported:
			unit, err = nil, r
		case tooComplex:
			unit, err = nil, p.unsupported("a type here is too large or nests too deeply", "give its parts names")
		default:
			unit, err = nil, p.unsupported(fmt.Sprintf("%s (%v)", internalFault, r), "write it more plainly")
		}
	}()
	p.refuseBySyntax()
	p.lower(p.build())
	return p.unit, nil
}

func (p *program) unsupported(what, instead string) *Unsupported {
	return &Unsupported{p.plugin.fset.PositionFor(p.pos, false), what, instead}
}

// refuse ends lowering with a refusal at the current position.
func (p *program) refuse(what, instead string) { panic(p.unsupported(what, instead)) }

// build puts the plugin, and the stand-ins that it needs, in SSA form.
func (p *program) build() *ssa.Package {
	prelude := p.replaceGenerics()
	p.plugin.addNewMethods()
	p.marks = fixOrder(p.plugin)
	p.hasIndirectRecover = usesRecoverIndirectly(p.plugin)
	p.typeTable = newTypeTable(p.plugin, prelude)
	p.ssa = ssa.NewProgram(p.plugin.fset, ssa.InstantiateGenerics|ssa.BareInits|ssa.BuildSerially)
	for _, imports := range [][]*types.Package{p.plugin.pkg.Imports(), prelude.pkg.Imports(), {p.marks.pkg}} {
		for _, pkg := range imports {
			if p.ssa.Package(pkg) == nil {
				p.ssa.CreatePackage(pkg, nil, nil, false)
			}
		}
	}
	p.ssa.CreatePackage(prelude.pkg, prelude.files, prelude.info, false).Build()
	pkg := p.ssa.CreatePackage(p.plugin.pkg, p.plugin.files, p.plugin.info, false)
	pkg.Build()
	return pkg
}

// lower writes every function that initialisation or an entry point can reach.
func (p *program) lower(pkg *ssa.Package) {
	p.unit.Init = p.funcSymbol(pkg.Func("init"))
	for _, name := range pkg.Pkg.Scope().Names() {
		if fn := pkg.Func(name); fn != nil && ast.IsExported(name) && isEntry(name, fn.Signature) {
			p.expose(fn.Signature)
			p.unit.Entries[name] = Entry{Func: p.funcSymbol(fn), Type: p.real(fn.Signature)}
		}
	}
	// To Yaegi, a dot import holds for the whole package.
	p.unit.Sources = []string{fmt.Sprintf("package %s\n\nimport . %q\n", Package, SymbolsPath)}
	for len(p.queue) > 0 {
		fn := p.queue[0]
		p.queue = p.queue[1:]
		p.addSource(p.writeFunction(fn))
	}
	p.unit.Types = p.specs
}

func (p *program) addSource(function string) {
	p.unit.Sources = append(p.unit.Sources, "package "+Package+"\n\n"+function)
}

// isEntry reports whether sig is func(context.Context, In) (Out, error).
func isEntry(name string, sig *types.Signature) bool {
	in, out := sig.Params(), sig.Results()
	return sig.TypeParams().Len() == 0 && (in.Len() == 2 || in.Len() == 1 && name == "Context") && out.Len() == 2 && !sig.Variadic() &&
		types.Unalias(in.At(0).Type()).String() == "context.Context" &&
		types.Identical(out.At(1).Type(), errorType)
}
