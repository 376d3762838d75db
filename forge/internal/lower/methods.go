package lower

import (
	"go/token"
	"go/types"

	"github.com/mentask-go/mentask/forge/internal/synth"
)

// expose gives methods to typ and to every type that reflection could reach
// from it. Other types need none: their methods are only ever called by name.
func (p *program) expose(typ types.Type) {
	typ = types.Unalias(typ)
	if p.exposed.Set(typ, true) != nil {
		return
	}
	switch typ := typ.(type) {
	case *types.Named:
		if !p.isNative(typ) {
			p.attachMethods(typ)
			p.exposeParts(p.libraryStruct(typ.Underlying()))
		}
	case *types.Struct:
		p.attachMethods(typ)
		p.exposeParts(typ)
	default:
		p.exposeParts(typ)
	}
}

func (p *program) exposeParts(typ types.Type) {
	switch typ := typ.(type) {
	case *types.Struct:
		for f := range typ.Fields() {
			p.expose(f.Type())
		}
	case *types.Signature:
		for _, part := range append(members(typ.Params()), members(typ.Results())...) {
			p.expose(part)
		}
	case *types.Map:
		p.expose(typ.Key())
		p.expose(typ.Elem())
	case interface{ Elem() types.Type }:
		p.expose(typ.Elem())
	}
}

func (p *program) attachMethods(typ types.Type) {
	if types.IsInterface(typ) {
		return
	}
	id := p.real(typ)
	byValue, byPointer := p.methodSet(typ), p.methodSet(types.NewPointer(typ))
	p.specs[id].Methods, p.specs[id].PtrMethods = byValue, byPointer
}

func (p *program) methodSet(recv types.Type) []synth.Method {
	var methods []synth.Method
	for sel := range p.ssa.MethodSets.MethodSet(recv).Methods() {
		fn := sel.Obj().(*types.Func)
		isPrivate := !fn.Exported() && fn.Pkg() != p.plugin.pkg
		if isPrivate && !p.inLibraryInterface(fn) {
			continue
		}
		m := p.method(fn)
		if !isPrivate {
			m.Func = p.funcSymbol(p.ssa.MethodValue(sel))
			p.expose(fn.Signature())
		} else {
			m.Func = p.helper("PrivateMethod")
		}
		methods = append(methods, m)
	}
	return methods
}

// inLibraryInterface reports whether an interface in the package of fn, an unexported
// library method, has that method. If none has, the method need not be listed, and the
// types that it mentions may not be in the binary.
func (p *program) inLibraryInterface(fn *types.Func) bool {
	scope := fn.Pkg().Scope()
	for _, name := range scope.Names() {
		typ := scope.Lookup(name).Type()
		if !token.IsExported(name) || !types.IsInterface(typ) {
			continue
		}
		if wanted, _, _ := types.LookupFieldOrMethod(typ, false, fn.Pkg(), fn.Name()); wanted != nil {
			p.real(typ) // the interpreter finds those types through this one
			return true
		}
	}
	return false
}
