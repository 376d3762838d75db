package lower

import (
	"fmt"
	"go/constant"
	"go/types"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/mentask-go/mentask/forge/internal/synth"
)

// symbol returns the name of s, which is stem and a number.
func (p *program) symbol(stem string, s Symbol) string {
	key := fmt.Sprintf("%s %d %s %s %d %s", s.Kind, s.Type, s.Pkg, s.Member, s.Real, s.Value)
	if p.symbols[key] == "" {
		s.Name = stem + "_" + strconv.Itoa(len(p.unit.Symbols))
		p.symbols[key] = s.Name
		p.unit.Symbols = append(p.unit.Symbols, s)
	}
	return p.symbols[key]
}

// typeName spells a view in lowered source.
func (p *program) typeName(id synth.ID) string {
	switch spec := p.specs[id]; {
	case spec.Kind == synth.Basic && spec.Name != "unsafe.Pointer":
		return spec.Name
	case spec.Kind == synth.Pointer && p.kind(spec.Elem) == synth.Array:
		// Yaegi can index a pointer only if it saw the star itself.
		return "*" + p.typeName(spec.Elem)
	}
	return p.symbol("T", Symbol{Kind: TypeSymbol, Type: id})
}

func (p *program) viewName(typ types.Type) string { return p.typeName(p.view(typ)) }

// constant returns a symbol for a constant, or with a nil value for the zero of
// any type but a pointer. Yaegi's own literals are untyped, and it guesses wrong.
func (p *program) constant(value constant.Value, typ types.Type) string {
	s := Symbol{Kind: ConstSymbol, Type: p.view(typ)}
	float := func(v constant.Value) float64 {
		if kind := typ.Underlying().(*types.Basic).Kind(); kind == types.Float32 || kind == types.Complex64 {
			f, _ := constant.Float32Val(v)
			return float64(f) + 0 // a constant is never -0
		}
		f, _ := constant.Float64Val(v)
		return f + 0
	}
	switch {
	case value == nil:
	case hasInfo(typ, types.IsString) && value.Kind() != constant.String:
		code, ok := constant.Int64Val(value) // string(T(65)), with T a type parameter
		if !ok || code != int64(rune(code)) {
			code = -1
		}
		s.Value = strconv.QuoteToASCII(string(rune(code)))
	case hasInfo(typ, types.IsString):
		s.Value = strconv.QuoteToASCII(constant.StringVal(value))
	case hasInfo(typ, types.IsFloat):
		s.Value = fmt.Sprint(float(constant.ToFloat(value)))
	case hasInfo(typ, types.IsComplex):
		s.Value = fmt.Sprint(complex(float(constant.Real(value)), float(constant.Imag(value))))
	case hasInfo(typ, types.IsInteger):
		s.Value = truncated(value).ExactString()
	default:
		s.Value = value.String()
	}
	return p.symbol("K", s)
}

// truncated drops the fraction that a constant can have when generic code
// converts it to an integer.
func truncated(value constant.Value) constant.Value {
	if whole := constant.ToInt(value); whole.Kind() == constant.Int {
		return whole
	}
	f, _ := constant.Float64Val(value)
	return constant.MakeInt64(int64(f))
}

func (p *program) integer(n int64) string { return p.constant(constant.MakeInt64(n), intType) }

func (p *program) boolean(value bool) string { return p.constant(constant.MakeBool(value), boolType) }

func (p *program) global(g *ssa.Global) string {
	s := Symbol{Kind: GlobalSymbol, Type: p.view(g.Type()), Value: g.Name()}
	if g.Pkg.Pkg != p.plugin.pkg {
		s.Kind, s.Pkg = LibrarySymbol, g.Pkg.Pkg.Path()
	}
	return p.symbol("G", s)
}

// name returns the lowered name of a function with a body, and queues the function to
// be written. The name is exported, since Yaegi hands out no other function as a
// value.
func (p *program) name(fn *ssa.Function) string {
	if p.names[fn] == "" {
		p.names[fn] = "F" + strconv.Itoa(len(p.names))
		p.queue = append(p.queue, fn)
		each(fn.TypeArgs(), p.typeText) // names their local types while the declaring function is current
	}
	return p.names[fn]
}

func isCompiled(fn *ssa.Function) bool { return fn.Blocks == nil }

// withReceiverAsParam returns sig with its receiver, if any, as a first parameter.
func withReceiverAsParam(sig *types.Signature) *types.Signature {
	params := members(sig.Params())
	if sig.Recv() != nil {
		params = append([]types.Type{sig.Recv().Type()}, params...)
	}
	return signature(params, members(sig.Results()))
}

// funcSymbol returns a compiled function itself, or a pointer to a lowered one.
func (p *program) funcSymbol(fn *ssa.Function) string {
	view := p.view(withReceiverAsParam(fn.Signature))
	if isCompiled(fn) {
		return p.compiled(fn, view)
	}
	return p.symbol("V", Symbol{Kind: FuncSymbol, Type: view, Value: p.name(fn)})
}

// compiled returns the library's function fn, seen as the type view.
func (p *program) compiled(fn *ssa.Function, view synth.ID) string {
	obj, recv := fn.Object(), fn.Signature.Recv()
	s := Symbol{Kind: LibrarySymbol, Type: view, Pkg: obj.Pkg().Path(), Value: obj.Name()}
	switch {
	case len(fn.TypeArgs()) > 0 && s.Pkg == "sync/atomic":
		// One instance of atomic.Pointer serves for all.
		s.Kind, s.Value = HelperSymbol, "Atomic"+obj.Name()
	case len(fn.TypeArgs()) > 0 && s.Pkg == "unique":
		s.Kind, s.Value, s.Real = HelperSymbol, "Unique"+obj.Name(), each(fn.TypeArgs(), p.real)
	case len(fn.TypeArgs()) > 0 && s.Pkg == "database/sql":
		null := recv.Type()
		if is[*types.Pointer](null) {
			null = elem(null)
		}
		p.expose(fn.TypeArgs()[0])
		s.Kind, s.Value, s.Real = HelperSymbol, "Null"+obj.Name(), []synth.ID{p.real(null)}
	case len(fn.TypeArgs()) > 0 && recv != nil:
		p.refuse("methods of the generic type "+recv.Type().String()+" are not in the interpreter", needsToolchain)
	case len(fn.TypeArgs()) > 0 && fn.TypeArgs()[0].String() != "hash.Hash":
		p.refuse(s.Pkg+"."+obj.Name()+" is in the interpreter only for hash.Hash", "pass it a func() hash.Hash")
	case recv != nil:
		s.Kind, s.Real = MethodSymbol, []synth.ID{p.real(recv.Type())}
	}
	return p.symbol(obj.Name(), s)
}

// helper returns one of the interpreter's helpers that has a fixed type.
func (p *program) helper(name string) string {
	return p.symbol(name, Symbol{Kind: HelperSymbol, Value: name})
}

// typedHelper returns a helper made for some real types, and seen as a func
// from in to out.
func (p *program) typedHelper(name string, in, out []synth.ID, reals ...types.Type) string {
	return p.symbol(name, Symbol{Kind: HelperSymbol, Value: name, Type: p.funcView(in, out), Real: each(reals, p.real)})
}

func (p *program) funcView(in, out []synth.ID) synth.ID {
	return p.intern(synth.Spec{Kind: synth.Func, In: in, Out: out})
}

func (p *program) viewsOf(list ...types.Type) []synth.ID { return each(list, p.view) }

// anyParam is the parameter list of a helper that takes one value of any view.
func (p *program) anyParam() []synth.ID { return []synth.ID{p.real(anyType)} }
