package lsp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/internal/sys/walk"
)

var errUntrusted = errors.New(`language servers run only in a trusted folder; the user can run "mentask trust". Until then, use grep_search`)

// navigators lists the servers that may know a file's symbols, the preferred one
// first. Ruff, which checks Python, does not.
func navigators(configured []config.LanguageServer, path string) []config.LanguageServer {
	python := func(command ...string) config.LanguageServer {
		return config.LanguageServer{Name: strings.TrimSuffix(command[0], "-langserver"), Command: command, Extensions: []string{".py", ".pyi"}}
	}
	all := slices.Concat(usualServers(), []config.LanguageServer{
		python("pyright-langserver", "--stdio"), python("basedpyright-langserver", "--stdio"), python("pylsp"),
	})
	return slices.DeleteFunc(serversFor(configured, all, path), func(s config.LanguageServer) bool { return s.Name == "ruff" })
}

// navigator returns a ready server that knows a file's symbols, or says what to install.
func (c *Checker) navigator(ctx context.Context, path string) (*server, error) {
	configured, trusted := c.opts.Servers()
	if !trusted {
		c.Close()
		return nil, errUntrusted
	}
	for _, spec := range navigators(configured, path) {
		srv := c.running(spec, configured)
		if srv == nil {
			continue
		}
		if err := srv.await(ctx, srv.ready); err != nil {
			return nil, fmt.Errorf("the language server %s did not start: %w", spec.Name, err)
		}
		if srv.provides("referencesProvider") {
			return srv, nil
		}
	}
	remedy := "name one under [language_servers] in config.toml"
	switch kind := language(path); {
	case kind == "go":
		remedy = "run: go install golang.org/x/tools/gopls@latest"
	case kind == "python":
		remedy = "run: npm install -g pyright"
	case strings.HasPrefix(kind, "typescript"), strings.HasPrefix(kind, "javascript"):
		remedy = "run: npm install -g typescript typescript-language-server"
	}
	return nil, fmt.Errorf("no language server for %s files is running or on the PATH. The user can %s. Until then, use grep_search", filepath.Ext(path), remedy)
}

// scan returns the workspace's source files that hold a word, in the order of
// their paths, and the stamps of all its source files.
func (c *Checker) scan(ctx context.Context, word string) (holding []*sourceFile, stamps map[string]textfile.Stamp, err error) {
	root := c.opts.Dirs.Workspace
	dir, err := os.Open(root)
	if err != nil {
		return nil, nil, err
	}
	defer dir.Close()
	configured, _ := c.opts.Servers()
	var mu sync.Mutex
	stamps = map[string]textfile.Stamp{}
	err = walk.Tree{Dir: dir, Path: root, Top: root}.Walk(ctx, func(e *walk.Entry) error {
		path := filepath.Join(root, e.Path)
		if e.Ignored || e.Name == "node_modules" {
			return fs.SkipDir
		}
		var st unix.Stat_t
		if !e.Type.IsRegular() || len(navigators(configured, path)) == 0 && language(path) != "go" || c.opts.Secret(path) || e.Lstat(&st) != nil {
			return nil
		}
		text, _ := textfile.Read(path) // what cannot be read holds no symbol
		holds := wordIndex(string(text), word) >= 0
		mu.Lock()
		defer mu.Unlock()
		if stamps[path] = textfile.StampFrom(&st); holds {
			holding = append(holding, newSourceFile(path, text))
		}
		return nil
	})
	slices.SortFunc(holding, func(a, b *sourceFile) int { return strings.Compare(a.path, b.path) })
	return holding, stamps, err
}
