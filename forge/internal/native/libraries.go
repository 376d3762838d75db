package native

import (
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/stdlib"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// imports is what a plugin's imports from outside the standard library add to its build.
type imports struct {
	source       string // the plugin's, with each import under its canonical path
	requirements string // lines of go.mod
	files        []file
}

// resolveImports supplies the versions that the interpreter has, from the user's
// module cache. Nothing is downloaded: if a module is missing, it fails.
func (b *Builder) resolveImports(source string) (imports, error) {
	fset := token.NewFileSet()
	parsed, err := parser.ParseFile(fset, "", source, parser.ImportsOnly)
	if err != nil {
		return imports{}, err
	}
	im := imports{source: source}
	var modules []string
	for _, spec := range slices.Backward(parsed.Imports) {
		path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		start := fset.PositionFor(spec.Path.Pos(), false).Offset
		im.source = im.source[:start] + strings.Replace(im.source[start:], path, stdlib.Canonical(path), 1)
		modules = append(modules, stdlib.Modules(path)...)
		if path == stdlib.SQLitePath {
			im.files = []file{{"sqlite.go", sqliteSource}}
		}
	}
	slices.Sort(modules)
	for _, module := range slices.Compact(modules) {
		dir, err := b.moduleDir(module)
		if err != nil {
			return imports{}, err
		}
		path, version, _ := strings.Cut(module, "@")
		im.requirements += fmt.Sprintf("require %[1]s %[2]s\nreplace %[1]s => %[3]q\n", path, version, dir)
	}
	return im, nil
}

const sqliteSource = `package main

import (
	"context"

	"modernc.org/sqlite"
)

func init() {
	sqlite.RegisterConnectionHook(func(conn sqlite.ExecQuerierContext, _ string) error {
		_, err := conn.ExecContext(context.Background(), "` + stdlib.SQLiteSetup + `", nil)
		return err
	})
}
`

// moduleDir finds the source of path@version. Like the toolchain, it may not
// come from the workspace.
func (b *Builder) moduleDir(module string) (string, error) {
	gopath, _, _ := strings.Cut(b.opts.Getenv("GOPATH"), string(filepath.ListSeparator))
	gopath = cmp.Or(gopath, filepath.Join(b.opts.Getenv("HOME"), "go"))
	dir := filepath.Join(cmp.Or(b.opts.Getenv("GOMODCACHE"), filepath.Join(gopath, "pkg", "mod")), module)
	if _, err := os.Stat(filepath.Join(dir, "go.mod")); err != nil || !filepath.IsAbs(dir) || paths.Within(b.opts.Workspace, paths.Real("/", dir)) {
		return "", fmt.Errorf("a module that it imports is not on this machine (`go mod download %s` fetches it)", module)
	}
	return dir, nil
}
