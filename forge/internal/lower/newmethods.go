package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"

	"github.com/mentask-go/mentask/forge/internal/stdlib"
)

// The export data describes the oldest Go that builds mentask, and a later one
// may have given a library type more methods. A plugin cannot name those, but
// a struct that embeds the type has them, and library code may test for them.

// addNewMethods adds them to each library type that the plugin embeds. It must
// come after type checking.
func (s *source) addNewMethods() {
	for n := range ast.Preorder(s.files[0]) {
		decl, ok := n.(*ast.StructType)
		if !ok {
			continue
		}
		for _, field := range decl.Fields.List {
			typ := s.info.TypeOf(field.Type)
			if pointer, ok := types.Unalias(typ).(*types.Pointer); ok {
				typ = pointer.Elem()
			}
			if named, ok := types.Unalias(typ).(*types.Named); ok && field.Names == nil && !types.IsInterface(named) {
				s.addMethodsOf(named)
			}
		}
	}
}

func (s *source) addMethodsOf(named *types.Named) {
	pkg := named.Obj().Pkg()
	symbol := stdlib.Lookup(pkg.Path(), named.Obj().Name())
	if symbol == nil {
		return
	}
	pointer := reflect.TypeOf(symbol)
	known := map[reflect.Type]types.Type{pointer.Elem(): named, reflect.TypeFor[any](): anyType}
	for m := range pointer.Methods() {
		if old, _, _ := types.LookupFieldOrMethod(named, true, pkg, m.Name); old != nil {
			continue
		}
		var parts []*types.Var // the receiver, the parameters and the results
		for _, list := range []func(func(reflect.Type) bool){m.Type.Ins(), m.Type.Outs()} {
			for t := range list {
				if typ := s.typeFor(t, known); typ != nil {
					parts = append(parts, types.NewParam(token.NoPos, pkg, "", typ))
				}
			}
		}
		in := m.Type.NumIn()
		if len(parts) != in+m.Type.NumOut() {
			continue // it mentions a type that is new too
		}
		if _, byValue := pointer.Elem().MethodByName(m.Name); byValue {
			parts[0] = types.NewParam(token.NoPos, pkg, "", named)
		}
		sig := types.NewSignatureType(parts[0], nil, nil, types.NewTuple(parts[1:in]...), types.NewTuple(parts[in:]...), m.Type.IsVariadic())
		named.AddMethod(types.NewFunc(token.NoPos, pkg, m.Name, sig))
	}
}

// typeFor returns t as the type checker has it, or nil if t is not a named type
// of the export data, or pointers and slices that lead to one.
func (s *source) typeFor(t reflect.Type, known map[reflect.Type]types.Type) types.Type {
	switch {
	case known[t] != nil:
		return known[t]
	case t.Name() != "":
		scope := types.Universe
		if t.PkgPath() != "" {
			pkg, err := s.importer.Import(t.PkgPath())
			if err != nil {
				return nil
			}
			scope = pkg.Scope()
		}
		if obj := scope.Lookup(t.Name()); obj != nil {
			return obj.Type()
		}
	case t.Kind() == reflect.Pointer:
		if to := s.typeFor(t.Elem(), known); to != nil {
			return types.NewPointer(to)
		}
	case t.Kind() == reflect.Slice:
		if of := s.typeFor(t.Elem(), known); of != nil {
			return types.NewSlice(of)
		}
	}
	return nil
}
