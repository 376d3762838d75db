package mentask_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/mentask-go/mentask"

// floors lists the features of each floor, from the bottom. A feature is a folder
// with all below it; "x/*" makes each folder in x one. A package imports from
// lower floors and from its own feature, and nothing else.
var floors = [][]string{
	{"addons", "llm", "internal/limits", "internal/sys/termtext", "internal/policy/rule"},
	{"event", "internal/sys/textfile", "internal/sys/proc", "internal/ui/highlight"},
	{"internal/sys/paths"},
	{"internal/sys/git"},
	{"internal/sys/*", "internal/policy/*", "internal/sandbox"},
	{"trust", "classifier", "internal/provider", "internal/store", "internal/snapshot"},
	{"tools", "internal/config", "internal/principals", "internal/ui/export"},
	{"orchestrator", "forge", "mcp", "internal/builtin/*"},
	{"internal/app"},
	{"internal/ui/hub", "internal/packs"},
	{".", "internal/ui/*"},
	{"internal/cli"},
	{"cmd", "bench", "scripts"},
}

func place(t *testing.T, dir string) (feature string, floor int) {
	for floor, features := range floors {
		for d := dir; ; d = path.Dir(d) {
			if slices.ContainsFunc(features, func(pattern string) bool { ok, _ := path.Match(pattern, d); return ok }) {
				return d, floor
			}
			if path.Dir(d) == "." {
				break
			}
		}
	}
	t.Fatalf("%s is on no floor", dir)
	return "", 0
}

// sources parses the module's Go files, less tests, test data and plugins, by folder.
func sources(t *testing.T, fset *token.FileSet) map[string][]*ast.File {
	files := map[string][]*ast.File{}
	err := filepath.WalkDir(".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != "." && (d.Name() == "testdata" || d.Name() == "plugins" || d.Name() == "node_modules" || d.Name()[0] == '.'):
			return filepath.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		f, err := parser.ParseFile(fset, name, nil, parser.SkipObjectResolution)
		files[path.Dir(name)] = append(files[path.Dir(name)], f)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestImportsRunDownward(t *testing.T) {
	fset := token.NewFileSet()
	for dir, files := range sources(t, fset) {
		feature, floor := place(t, dir)
		for _, f := range files {
			for _, spec := range f.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value)
				if strings.HasPrefix(imported, "github.com/traefik/yaegi") && feature != "forge" {
					t.Errorf("%s: only the forge imports Yaegi", fset.Position(spec.Pos()))
				}
				if rest, ours := strings.CutPrefix(imported, module); ours {
					if other, otherFloor := place(t, path.Clean("./"+rest)); other != feature && otherFloor >= floor {
						t.Errorf("%s: %s may not import %s", fset.Position(spec.Pos()), feature, other)
					}
				}
			}
		}
	}
}
