package main

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
)

// A loader type-checks declarations from source, which is far quicker than
// compiling the library for each platform.
type loader struct {
	context  build.Context
	fset     *token.FileSet
	packages map[string]*types.Package
}

func newLoader(root, platform string) *loader {
	context := build.Default
	context.GOOS, context.GOARCH, _ = strings.Cut(platform, "_")
	context.GOROOT = root
	context.CgoEnabled = false
	return &loader{context, token.NewFileSet(), map[string]*types.Package{"unsafe": types.Unsafe}}
}

func (l *loader) Import(path string) (*types.Package, error) {
	if strings.HasPrefix(path, "golang.org/") {
		path = "vendor/" + path
	}
	if pkg := l.packages[path]; pkg != nil {
		return pkg, nil
	}
	dir := filepath.Join(l.context.GOROOT, "src", path)
	if path == hostPath {
		dir = "host"
	}
	listing, err := l.context.ImportDir(dir, 0)
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	for _, name := range listing.GoFiles {
		file, err := parser.ParseFile(l.fset, filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	config := types.Config{Importer: l, IgnoreFuncBodies: true, Sizes: types.SizesFor("gc", l.context.GOARCH)}
	pkg, err := config.Check(path, l.fset, files, nil)
	l.packages[path] = pkg
	return pkg, err
}
