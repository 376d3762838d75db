// Package stdlib is what plugins may import: the standard library and a few
// others. It has them in two forms: export data, to type-check with no
// toolchain, and symbol tables, to interpret.
//
// Export data covers every importable package. Symbol tables leave out the few
// that would slow start-up or swell the binary for no tool's benefit.
package stdlib

import (
	"archive/zip"
	_ "embed"
	"errors"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"io/fs"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/tools/go/gcexportdata"
)

//go:generate go run ./gen

// HostPath is the import path of the package through which plugins reach the agent.
const HostPath = "mentask/host"

// SQLitePath is the import path of the one database driver.
const SQLitePath = "modernc.org/sqlite"

// SQLiteSetup runs on each new connection, in both engines. A plugin has no temp
// folder, so a large sort or temporary table would otherwise fail.
const SQLiteSetup = "PRAGMA temp_store = MEMORY"

// Libraries names, for a reader, what may be imported beside the standard library.
const Libraries = "go.yaml.in/yaml/v3, github.com/pelletier/go-toml/v2, modernc.org/sqlite, golang.org/x/net/html, " +
	"github.com/yuin/goldmark, github.com/bmatcuk/doublestar/v4, github.com/aymanbagabas/go-udiff, " +
	"golang.org/x/mod/semver, golang.org/x/mod/modfile"

// Canonical returns the path of the package that serves an import. The YAML
// library has moved, and most code still names its old home.
func Canonical(path string) string {
	if path == "gopkg.in/yaml.v3" {
		return "go.yaml.in/yaml/v3"
	}
	return path
}

// HostSource is the source of the package at HostPath.
//
//go:embed host/host.go
var HostSource string

// commonData holds the packages that are alike on every platform; the others
// are in platformData.
//
//go:embed export/common.zip
var commonData string

var archives = sync.OnceValues(func() ([]*zip.Reader, error) {
	var all []*zip.Reader
	for _, data := range []string{commonData, platformData} {
		r, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
		if err != nil {
			return nil, fmt.Errorf("embedded export data: %w", err)
		}
		all = append(all, r)
	}
	return all, nil
})

// Importer returns an importer of the packages that plugins may use. It is not
// safe for concurrent use.
func Importer(fset *token.FileSet) types.Importer {
	return &importer{fset: fset, packages: map[string]*types.Package{}}
}

type importer struct {
	fset     *token.FileSet
	packages map[string]*types.Package
}

func (im *importer) Import(path string) (*types.Package, error) {
	path = Canonical(path)
	if pkg := im.packages[path]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	switch path {
	case "unsafe", "plugin", "C", "runtime/cgo":
		return nil, fmt.Errorf("plugins may not import %q", path)
	}
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	pkg, err := gcexportdata.Read(file, im.fset, im.packages, path)
	if err == nil && path == "unicode" {
		// Constants are folded from the export data, but this one describes the linked tables.
		c := pkg.Scope().Lookup("Version").(*types.Const)
		*c = *types.NewConst(token.NoPos, pkg, c.Name(), c.Type(), constant.MakeString(unicode.Version))
	}
	return pkg, err
}

func open(path string) (fs.File, error) {
	all, err := archives()
	if err != nil {
		return nil, err
	}
	for _, archive := range all {
		// The suffix keeps a package apart from the folder of those below it.
		if file, err := archive.Open(path + ".x"); err == nil {
			return file, nil
		}
	}
	return nil, errors.New("plugins import only the standard library, " + HostPath + " and " + Libraries)
}

// Lookup returns a symbol of a linked package: a function itself, a pointer to
// a variable, or a nil pointer to a type. It returns nil for anything else,
// which includes constants and nearly all generic declarations.
func Lookup(path, name string) any {
	if symbols := table(path); symbols != nil {
		return symbols(name)
	}
	return nil
}

// Linked reports whether the package has a symbol table.
func Linked(path string) bool { return table(Canonical(path)) != nil }
