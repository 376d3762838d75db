package stdlib

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"reflect"
	"strings"
	"testing"
)

// The tables and the export data are generated apart from this binary's own
// library, so this is what notices that they need generating again.
func TestExportDataMatchesTheLinkedLibrary(t *testing.T) {
	all, err := archives()
	if err != nil {
		t.Fatal(err)
	}
	im, checked := Importer(token.NewFileSet()), 0
	for _, archive := range all {
		for _, file := range archive.File {
			path := strings.TrimSuffix(file.Name, ".x")
			pkg, err := im.Import(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, name := range pkg.Scope().Names() {
				fn, isFunc := pkg.Scope().Lookup(name).(*types.Func)
				if !isFunc || !fn.Exported() || fn.Signature().TypeParams().Len() > 0 || !Linked(path) || path == "syscall" {
					continue
				}
				checked++
				linked := reflect.TypeOf(Lookup(path, name))
				if linked == nil || linked.NumIn() != fn.Signature().Params().Len() || linked.NumOut() != fn.Signature().Results().Len() {
					t.Errorf("%s is linked as %v", fn, linked)
				}
			}
		}
	}
	if checked < 1000 {
		t.Errorf("only %d functions", checked)
	}
}

func TestHostSourceMatchesItsExportData(t *testing.T) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "host.go", HostSource, 0)
	if err != nil {
		t.Fatal(err)
	}
	im := Importer(fset)
	fromSource, err := (&types.Config{Importer: im}).Check(HostPath, fset, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	fromData, err := im.Import(HostPath)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range fromSource.Scope().Names() {
		want, got := fromSource.Scope().Lookup(name), fromData.Scope().Lookup(name)
		if want.Exported() && (got == nil || got.String() != want.String()) {
			t.Errorf("export data has %v, want %v; run go generate", got, want)
		}
	}
}

func TestForbiddenImports(t *testing.T) {
	for path, want := range map[string]string{
		"unsafe": "may not import", "plugin": "may not import", "C": "may not import",
		"internal/abi": "only the standard library", "example.com/x": "only the standard library", "../os": "only the standard library", "": "only the standard library",
	} {
		if _, err := Importer(token.NewFileSet()).Import(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", path, err, want)
		}
	}
}
