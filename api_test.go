package mentask_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var update = flag.Bool("update", false, "rewrite api.txt")

// releasedLeaks name internal types. They are deprecated, and no more may come.
var releasedLeaks = []string{
	"mentask/forge: type Options has Dirs paths.Dirs",
	"mentask/forge: type Options has Sandbox *sandbox.Sandbox",
}

// namesInternalPackage reports whether line uses an internal package that f imports.
func namesInternalPackage(f *ast.File, line string) bool {
	return slices.ContainsFunc(f.Imports, func(spec *ast.ImportSpec) bool {
		imported := strings.Trim(spec.Path.Value, `"`)
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		return strings.Contains(imported, "/internal/") && regexp.MustCompile(`\b`+name+`\.[A-Z]`).MatchString(line)
	})
}

// TestAPI makes every change to the exported API show in review. Lines may be
// added to api.txt; none that was released may change or go.
func TestAPI(t *testing.T) {
	var lines []string
	for dir, files := range sources(t, token.NewFileSet()) {
		for _, f := range files {
			if f.Name.Name == "main" || slices.Contains(strings.Split(dir, "/"), "internal") {
				continue
			}
			for _, line := range exported(f) {
				line = path.Join("mentask", dir) + ": " + line
				lines = append(lines, line+"\n")
				if leaks := namesInternalPackage(f, line); leaks != slices.Contains(releasedLeaks, line) {
					t.Errorf("%s: names an internal package is %t; other modules cannot use such a name", line, leaks)
				}
			}
		}
	}
	slices.Sort(lines)
	got := strings.Join(slices.Compact(lines), "")
	if *update {
		if err := os.WriteFile("api.txt", []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile("api.txt")
	if err != nil {
		t.Fatal(err)
	}
	if diff := udiff.Unified("api.txt", "the code", string(want), got); diff != "" {
		t.Errorf("the exported API changed; if that is meant, run go test -run TestAPI -update .\n%s", diff)
	}
}

func exported(f *ast.File) (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	members := func(owner string, fields *ast.FieldList) {
		for _, field := range fields.List {
			kind := types.ExprString(field.Type)
			if field.Tag != nil {
				kind += " " + field.Tag.Value
			}
			if len(field.Names) == 0 {
				add("type %s embeds %s", owner, kind)
			}
			for _, name := range field.Names {
				if name.IsExported() {
					add("type %s has %s %s", owner, name, kind)
				}
			}
		}
	}
	var keyword token.Token // of the declaration that is being read
	ast.Inspect(f, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			signature := strings.TrimPrefix(types.ExprString(n.Type), "func")
			if n.Recv == nil && n.Name.IsExported() {
				add("func %s%s", n.Name, signature)
			} else if n.Name.IsExported() {
				if owner := strings.TrimPrefix(types.ExprString(n.Recv.List[0].Type), "*"); ast.IsExported(owner) {
					add("type %s has method %s%s", owner, n.Name, signature)
				}
			}
			return false
		case *ast.GenDecl:
			keyword = n.Tok
		case *ast.ValueSpec:
			for i, name := range n.Names {
				if name.IsExported() {
					add("%s %s = %s", keyword, name, types.ExprString(n.Values[i]))
				}
			}
			return false
		case *ast.TypeSpec:
			switch kind := n.Type.(type) {
			case *ast.StructType:
				if n.Name.IsExported() {
					add("type %s struct", n.Name)
					members(n.Name.Name, kind.Fields)
				}
			default:
				if n.Name.IsExported() {
					add("type %s %s", n.Name, types.ExprString(kind))
				}
			}
			return false
		}
		return true
	})
	return lines
}
