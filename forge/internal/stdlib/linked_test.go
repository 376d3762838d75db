package stdlib

import (
	"go/token"
	"go/types"
	"reflect"
	"strings"
	"testing"
)

// exported calls visit for each exported object of each linked package, as the
// export data has it.
func exported(t *testing.T, visit func(obj types.Object, symbol any)) {
	t.Helper()
	all, err := archives()
	if err != nil {
		t.Fatal(err)
	}
	im := Importer(token.NewFileSet())
	for _, archive := range all {
		for _, file := range archive.File {
			path := strings.TrimSuffix(file.Name, ".x")
			pkg, err := im.Import(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, name := range pkg.Scope().Names() {
				if obj := pkg.Scope().Lookup(name); obj.Exported() && Linked(path) && path != "syscall" {
					visit(obj, Lookup(path, name))
				}
			}
		}
	}
}

// The export data comes from one release of Go, and the binary may be built by a
// later one. Lowered code passes values as the export data describes them, so
// each function, variable, method and field must still be as it says.
func TestExportDataMatchesTheLinkedLibrary(t *testing.T) {
	checked := 0
	exported(t, func(obj types.Object, symbol any) {
		linked := reflect.TypeOf(symbol)
		switch obj := obj.(type) {
		case *types.Func:
			if obj.Signature().TypeParams().Len() > 0 {
				return
			}
			if checked++; linked == nil || !matches(obj.Type(), linked) {
				t.Errorf("%s is linked as %v", obj, linked)
			}
		case *types.Var:
			if linked == nil || !matches(obj.Type(), linked.Elem()) {
				t.Errorf("%s is linked as %v", obj, linked)
			}
		case *types.TypeName:
			if linked != nil {
				checkMembers(t, obj.Type(), linked.Elem())
			}
		}
	})
	if checked < 1000 {
		t.Errorf("only %d functions", checked)
	}
}

func checkMembers(t *testing.T, typ types.Type, linked reflect.Type) {
	t.Helper()
	if !matches(typ.Underlying(), linked) {
		t.Errorf("%s is linked as a %s", typ, linked.Kind())
		return
	}
	if s, ok := typ.Underlying().(*types.Struct); ok {
		for f := range s.Fields() {
			if got, ok := linked.FieldByName(f.Name()); f.Exported() && (!ok || !matches(f.Type(), got.Type)) {
				t.Errorf("%s of %s is linked as %v", f, typ, got.Type)
			}
		}
	}
	value := reflect.New(linked)
	if types.IsInterface(typ) {
		return
	}
	for sel := range types.NewMethodSet(types.NewPointer(typ)).Methods() {
		if got := value.MethodByName(sel.Obj().Name()); sel.Obj().Exported() && (!got.IsValid() || !matches(sel.Type(), got.Type())) {
			t.Errorf("%s is not linked so", sel.Obj())
		}
	}
}

// matches reports whether linked is the type that the export data calls typ.
func matches(typ types.Type, linked reflect.Type) bool {
	switch typ := types.Unalias(typ).(type) {
	case *types.Named:
		if obj := typ.Obj(); obj.Pkg() != nil && Lookup(obj.Pkg().Path(), obj.Name()) != nil {
			return reflect.TypeOf(Lookup(obj.Pkg().Path(), obj.Name())).Elem() == linked
		}
		name, _, _ := strings.Cut(linked.Name(), "[")
		return name == typ.Obj().Name()
	case *types.Basic:
		return strings.HasSuffix(linked.Kind().String(), types.Typ[typ.Kind()].Name())
	case *types.Pointer:
		return linked.Kind() == reflect.Pointer && matches(typ.Elem(), linked.Elem())
	case *types.Slice:
		return linked.Kind() == reflect.Slice && matches(typ.Elem(), linked.Elem())
	case *types.Chan:
		return linked.Kind() == reflect.Chan && matches(typ.Elem(), linked.Elem())
	case *types.Array:
		return linked.Kind() == reflect.Array && int64(linked.Len()) == typ.Len() && matches(typ.Elem(), linked.Elem())
	case *types.Map:
		return linked.Kind() == reflect.Map && matches(typ.Key(), linked.Key()) && matches(typ.Elem(), linked.Elem())
	case *types.Struct:
		return linked.Kind() == reflect.Struct
	case *types.Interface:
		return linked.Kind() == reflect.Interface && linked.NumMethod() == typ.NumMethods()
	case *types.Signature:
		return linked.Kind() == reflect.Func && allMatch(typ.Params(), linked.NumIn(), linked.In) && allMatch(typ.Results(), linked.NumOut(), linked.Out)
	}
	return false
}

func allMatch(list *types.Tuple, n int, linked func(int) reflect.Type) bool {
	for i := range min(n, list.Len()) {
		if !matches(list.At(i).Type(), linked(i)) {
			return false
		}
	}
	return n == list.Len()
}
