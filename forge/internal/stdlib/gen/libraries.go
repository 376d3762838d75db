package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// libraries are the packages that a plugin may import from outside the standard
// library: those of stdlib.Libraries, and the ones that their APIs are written in.
var libraries = []string{
	"github.com/aymanbagabas/go-udiff",
	"github.com/bmatcuk/doublestar/v4",
	"github.com/pelletier/go-toml/v2",
	"github.com/yuin/goldmark",
	"github.com/yuin/goldmark/ast",
	"github.com/yuin/goldmark/extension",
	"github.com/yuin/goldmark/extension/ast",
	"github.com/yuin/goldmark/parser",
	"github.com/yuin/goldmark/renderer",
	"github.com/yuin/goldmark/renderer/html",
	"github.com/yuin/goldmark/text",
	"github.com/yuin/goldmark/util",
	"go.yaml.in/yaml/v3",
	"golang.org/x/mod/modfile",
	"golang.org/x/mod/module",
	"golang.org/x/mod/semver",
	"golang.org/x/net/html",
	"golang.org/x/net/html/atom",
	"modernc.org/sqlite",
}

// listed is what go list says of a package.
type listed struct {
	ImportPath, Dir string
	Deps            []string
	Module          *struct{ Path, Version string }
}

// listLibraries returns the libraries and all that they import from other modules.
func listLibraries(goos, goarch string) (map[string]listed, error) {
	cmd := exec.Command("go", append([]string{"list", "-deps", "-json=ImportPath,Dir,Deps,Module"}, libraries...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0"), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	all := map[string]listed{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var pkg listed
		if err := decoder.Decode(&pkg); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		if pkg.Module != nil {
			all[pkg.ImportPath] = pkg
		}
	}
	return all, nil
}

// writeModules writes the function that tells a native build what to require. It lists only
// what the running system needs, since installing mentask downloads no more than that.
func writeModules(loaders []*loader) error {
	var cases strings.Builder
	for _, path := range libraries {
		bySystem := map[string][]string{}
		for _, l := range loaders {
			modules := bySystem[l.context.GOOS]
			for _, dep := range append(l.outside[path].Deps, path) {
				if pkg, ok := l.outside[dep]; ok {
					modules = append(modules, pkg.Module.Path+"@"+pkg.Module.Version)
				}
			}
			slices.Sort(modules)
			bySystem[l.context.GOOS] = slices.Compact(modules)
		}
		fmt.Fprintf(&cases, "case %q:\n", path)
		for _, system := range slices.Sorted(maps.Keys(bySystem)) {
			if !slices.Equal(bySystem[system], bySystem["linux"]) {
				fmt.Fprintf(&cases, "if runtime.GOOS == %q {\nreturn %#v\n}\n", system, bySystem[system])
			}
		}
		fmt.Fprintf(&cases, "return %#v\n", bySystem["linux"])
	}
	return writeSource("modules.go", "import \"runtime\"\n\n// Modules returns, as path@version, the modules that compiling a package takes on this system.\n"+
		"func Modules(path string) []string {\nswitch Canonical(path) {\n"+cases.String()+"}\nreturn nil\n}\n")
}
