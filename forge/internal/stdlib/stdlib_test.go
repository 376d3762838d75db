package stdlib

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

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

// A native build must have the same libraries as the interpreter.
func TestModulesAreThoseOfGoMod(t *testing.T) {
	goMod, err := os.ReadFile("../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	for path := range strings.SplitSeq(Libraries, ", ") {
		if Modules(path) == nil {
			t.Errorf("%s needs no module", path)
		}
		for _, module := range Modules(path) {
			if !slices.ContainsFunc(strings.Split(string(goMod), "\n"), func(line string) bool {
				return strings.TrimSuffix(strings.TrimSpace(line), " // indirect") == strings.Replace(module, "@", " ", 1)
			}) {
				t.Errorf("go.mod no longer has %s; run go generate ./forge/internal/stdlib", module)
			}
		}
	}
}

// Installing mentask downloads only what this system compiles, so a native build may ask for no more.
func TestModulesAreThoseThatThisSystemCompiles(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}@{{.Version}}{{end}}", SQLitePath).Output()
	if err != nil {
		t.Fatal(err)
	}
	want := slices.Compact(slices.Sorted(strings.FieldsSeq(string(out))))
	if got := Modules(SQLitePath); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}
