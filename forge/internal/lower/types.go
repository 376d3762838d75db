package lower

import (
	"fmt"
	"go/types"
	"reflect"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/mentask-go/mentask/forge/internal/synth"
)

var (
	errorType         = types.Universe.Lookup("error").Type()
	anyType           = types.Universe.Lookup("any").Type()
	intType           = types.Typ[types.Int]
	boolType          = types.Typ[types.Bool]
	float64Type       = types.Typ[types.Float64]
	stringType        = types.Typ[types.String]
	uintptrType       = types.Typ[types.Uintptr]
	unsafePointerType = types.Typ[types.UnsafePointer]
)

// A typeTable describes, for package synth, the plugin's real types and the
// views of them that Yaegi is given.
type typeTable struct {
	*localTypes
	specs           []synth.Spec
	plugin, prelude *types.Package
	reals, views    typeutil.Map
	exposed         typeutil.Map
	interned        map[string]synth.ID
}

func newTypeTable(plugin, prelude *source) *typeTable {
	t := &typeTable{localTypes: findLocals(plugin.files...), plugin: plugin.pkg, prelude: prelude.pkg, interned: map[string]synth.ID{}}
	t.real(boolType) // so that ID zero can mean "none" where no bool can stand
	return t
}

func (t *typeTable) add(spec synth.Spec) synth.ID {
	t.specs = append(t.specs, spec)
	return synth.ID(len(t.specs) - 1)
}

// intern adds a spec that has no identity beyond its parts.
func (t *typeTable) intern(spec synth.Spec) synth.ID {
	key := fmt.Sprint(spec.Kind, spec.Name, spec.Elem, spec.Key, spec.Len, spec.Dir, spec.In, spec.Out, spec.Variadic)
	id, ok := t.interned[key]
	if !ok {
		id = t.add(spec)
		t.interned[key] = id
	}
	return id
}

// real returns typ as the compiler would make it.
func (t *typeTable) real(typ types.Type) synth.ID {
	typ = types.Unalias(typ)
	if id, ok := t.reals.At(typ).(synth.ID); ok {
		return id
	}
	var id synth.ID
	switch typ := typ.(type) {
	case *types.Named:
		return t.named(typ)
	case *types.Struct:
		return t.declare(typ, func() synth.Spec { return t.structSpec(typ) })
	case *types.Interface:
		return t.declare(typ, func() synth.Spec {
			spec := synth.Spec{Kind: synth.Interface, Text: t.typeText(typ)}
			for m := range typ.Methods() {
				spec.Methods = append(spec.Methods, t.method(m))
			}
			return spec
		})
	case *types.Map:
		id = t.intern(synth.Spec{Kind: synth.Map, Key: t.real(typ.Key()), Elem: t.real(typ.Elem())})
	default:
		id = t.intern(composite(typ, t.real))
	}
	t.reals.Set(typ, id)
	return id
}

// declare adds a type that describe may reach again.
func (t *typeTable) declare(typ types.Type, describe func() synth.Spec) synth.ID {
	id := t.add(synth.Spec{})
	t.reals.Set(typ, id)
	spec := describe()
	t.specs[id] = spec
	return id
}

// composite describes the kinds of type that real types and views share.
func composite(typ types.Type, part func(types.Type) synth.ID) synth.Spec {
	switch typ := typ.(type) {
	case *types.Basic:
		return synth.Spec{Kind: synth.Basic, Name: basicName(typ)}
	case *types.Pointer:
		return synth.Spec{Kind: synth.Pointer, Elem: part(typ.Elem())}
	case *types.Slice:
		return synth.Spec{Kind: synth.Slice, Elem: part(typ.Elem())}
	case *types.Array:
		return synth.Spec{Kind: synth.Array, Elem: part(typ.Elem()), Len: int(typ.Len())}
	case *types.Chan:
		dir := [...]reflect.ChanDir{types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir}
		return synth.Spec{Kind: synth.Chan, Elem: part(typ.Elem()), Dir: int(dir[typ.Dir()])}
	case *types.Signature:
		return synth.Spec{Kind: synth.Func, In: each(members(typ.Params()), part), Out: each(members(typ.Results()), part), Variadic: typ.Variadic()}
	}
	panic(fmt.Sprintf("unexpected type %s", typ))
}

func (t *typeTable) named(typ *types.Named) synth.ID {
	obj := typ.Obj()
	if obj.Pkg() == nil {
		return t.intern(synth.Spec{Kind: synth.Basic, Name: "error"})
	}
	return t.declare(typ, func() synth.Spec {
		spec := synth.Spec{Kind: synth.Native, Pkg: obj.Pkg().Path(), Name: obj.Name()}
		if !t.isNative(typ) {
			spec.Kind, spec.Text, spec.Elem = synth.Named, t.typeText(typ), t.real(t.libraryStruct(typ.Underlying()))
		}
		return spec
	})
}

// isNative reports whether typ is compiled into this binary. An instance of a
// generic library type is not, and its noCopy marker has no other way to be found.
func (t *typeTable) isNative(typ *types.Named) bool {
	obj := typ.Obj()
	return obj.Pkg() != t.plugin && obj.Pkg() != t.prelude && typ.TypeArgs().Len() == 0 && obj.Name() != "noCopy"
}

// libraryStruct returns the library's type whose underlying struct is under, since
// only the binary knows its true layout. If there is none, it returns under.
func (t *typeTable) libraryStruct(under types.Type) types.Type {
	s, ok := under.(*types.Struct)
	if !ok || s.NumFields() == 0 || s.Field(0).Pkg() == nil || s.Field(0).Pkg() == t.plugin {
		return under
	}
	scope := s.Field(0).Pkg().Scope()
	for _, name := range scope.Names() {
		named, ok := scope.Lookup(name).Type().(*types.Named)
		if ok && named.Underlying() == under && t.isNative(named) {
			return named
		}
	}
	return under
}

func (t *typeTable) structSpec(typ *types.Struct) synth.Spec {
	spec := synth.Spec{Kind: synth.Struct, Text: t.typeText(typ)}
	for i := range typ.NumFields() {
		f := typ.Field(i)
		if !f.Exported() {
			spec.Pkg = f.Pkg().Path()
		}
		spec.Fields = append(spec.Fields, synth.Field{Name: f.Name(), Type: t.real(f.Type()), Tag: typ.Tag(i), Embedded: f.Embedded()})
	}
	return spec
}

func (t *typeTable) method(fn *types.Func) synth.Method {
	m := synth.Method{Name: fn.Name(), Type: t.real(fn.Signature())}
	if !fn.Exported() {
		m.Pkg = fn.Pkg().Path()
	}
	// Methods match by identity of their types, so an iter.Seq[string] here must
	// be the library's own, if it has one. Elsewhere that is not worth a search.
	for _, typ := range append(members(fn.Signature().Params()), members(fn.Signature().Results())...) {
		if named, ok := types.Unalias(typ).(*types.Named); ok && named.TypeArgs().Len() > 0 && named.Obj().Pkg() != t.plugin {
			id := t.real(named)
			_, t.specs[id].Instance, _ = strings.Cut(t.typeText(named), ".")
		}
	}
	return m
}

// members returns the types in a tuple, or else typ alone.
func members(typ types.Type) []types.Type {
	tuple, ok := typ.(*types.Tuple)
	if !ok {
		return []types.Type{typ}
	}
	var all []types.Type
	for v := range tuple.Variables() {
		all = append(all, v.Type())
	}
	return all
}

func signature(params, results []types.Type) *types.Signature {
	variable := func(t types.Type) *types.Var { return types.NewParam(0, nil, "", t) }
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(each(params, variable)...), types.NewTuple(each(results, variable)...), false)
}

func is[T types.Type](typ types.Type) bool {
	_, ok := typ.Underlying().(T)
	return ok
}

func hasInfo(typ types.Type, info types.BasicInfo) bool {
	basic, ok := typ.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

// elem returns what a pointer, slice, array, map or channel holds.
func elem(typ types.Type) types.Type {
	return typ.Underlying().(interface{ Elem() types.Type }).Elem()
}

func each[A, B any](list []A, f func(A) B) []B {
	out := make([]B, len(list))
	for i, a := range list {
		out[i] = f(a)
	}
	return out
}
