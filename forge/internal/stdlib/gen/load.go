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
	outside  map[string]listed // the packages that are not the standard library's
}

func newLoader(root, platform string) (*loader, error) {
	context := build.Default
	context.GOOS, context.GOARCH, _ = strings.Cut(platform, "_")
	context.GOROOT = root
	context.CgoEnabled = false
	outside, err := listLibraries(context.GOOS, context.GOARCH)
	return &loader{context, token.NewFileSet(), map[string]*types.Package{"unsafe": types.Unsafe}, outside}, err
}

func (l *loader) Import(path string) (*types.Package, error) { return l.ImportFrom(path, "", 0) }

func (l *loader) ImportFrom(path, from string, _ types.ImportMode) (*types.Package, error) {
	if strings.HasPrefix(path, "golang.org/") && strings.HasPrefix(from, filepath.Join(l.context.GOROOT, "src")) {
		path = "vendor/" + path
	}
	if pkg := l.packages[path]; pkg != nil {
		return pkg, nil
	}
	dir := filepath.Join(l.context.GOROOT, "src", path)
	if path == hostPath {
		dir = "host"
	} else if pkg, ok := l.outside[path]; ok {
		dir = pkg.Dir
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
