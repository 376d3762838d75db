package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// serverFor returns the server that checks edits of a file, and its name. It returns
// nil if there is none.
func (c *Checker) serverFor(path string) (string, *server) {
	configured, trusted := c.opts.Servers()
	if !trusted {
		c.Close()
		return "", nil
	}
	specs := serversFor(configured, defaultServers(), path)
	if len(specs) == 0 || !paths.Within(c.opts.Dirs.Workspace, path) {
		return "", nil
	}
	return specs[0].Name, c.ensureStarted(specs[0], configured)
}

// ensureStarted starts a server if need be. It returns nil for one that cannot start.
func (c *Checker) ensureStarted(spec config.LanguageServer, configured []config.LanguageServer) *server {
	isConfigured := slices.ContainsFunc(configured, func(s config.LanguageServer) bool { return s.Name == spec.Name })
	c.mu.Lock()
	defer c.mu.Unlock()
	key := strings.Join(spec.Command, " ")
	if _, tried := c.servers[key]; !tried {
		// A default server that is missing may be installed later, so that is not
		// remembered.
		if _, err := exec.LookPath(spec.Command[0]); err != nil && !isConfigured {
			return nil
		}
		c.servers[key] = c.start(spec)
	}
	return c.servers[key]
}

func (c *Checker) start(spec config.LanguageServer) *server {
	program := spec.Command[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(c.opts.Dirs.Workspace, program)
	}
	program, err := exec.LookPath(program)
	var pipe io.ReadWriteCloser
	if err == nil {
		pipe, err = c.opts.Start(program, spec.Command)
	}
	if err != nil {
		c.opts.Warn(fmt.Sprintf("the language server %s did not start: %v", spec.Name, err))
		return nil
	}
	return newServer(pipe, c.opts.Dirs.Workspace)
}

func defaultServers() []config.LanguageServer {
	return []config.LanguageServer{
		{Name: "gopls", Command: []string{"gopls"}, Extensions: []string{".go"}},
		{Name: "ruff", Command: []string{"ruff", "server"}, Extensions: []string{".py", ".pyi"}},
		{Name: "typescript-language-server", Command: []string{"typescript-language-server", "--stdio"}, Extensions: []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}},
	}
}

// serversFor lists the servers for a file. Configured ones come first, and replace a
// default one of the same name.
func serversFor(configured, defaults []config.LanguageServer, path string) (all []config.LanguageServer) {
	seen, ext := map[string]bool{}, strings.ToLower(filepath.Ext(path))
	for _, s := range slices.Concat(configured, defaults) {
		if !seen[s.Name] && !s.Disabled && len(s.Command) > 0 && slices.Contains(s.Extensions, ext) {
			all = append(all, s)
		}
		seen[s.Name] = true
	}
	return all
}

var errUntrusted = errors.New(`language servers run only in a trusted folder; the user can run "mentask trust". Until then, use grep_search`)

// symbolServers lists the servers that may know a file's symbols, the preferred one
// first. Ruff only checks Python, so it is left out.
func symbolServers(configured []config.LanguageServer, path string) []config.LanguageServer {
	python := func(command ...string) config.LanguageServer {
		return config.LanguageServer{Name: strings.TrimSuffix(command[0], "-langserver"), Command: command, Extensions: []string{".py", ".pyi"}}
	}
	all := slices.Concat(defaultServers(), []config.LanguageServer{
		python("pyright-langserver", "--stdio"), python("basedpyright-langserver", "--stdio"), python("pylsp"),
	})
	return slices.DeleteFunc(serversFor(configured, all, path), func(s config.LanguageServer) bool { return s.Name == "ruff" })
}

// symbolServer returns a ready server that knows a file's symbols, or says what to install.
func (c *Checker) symbolServer(ctx context.Context, path string) (*server, error) {
	configured, trusted := c.opts.Servers()
	if !trusted {
		c.Close()
		return nil, errUntrusted
	}
	for _, spec := range symbolServers(configured, path) {
		srv := c.ensureStarted(spec, configured)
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
