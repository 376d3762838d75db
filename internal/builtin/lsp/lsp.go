// Package lsp asks the project's language server which errors an edit introduced,
// and where symbols are declared and used.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Options configure a [Checker].
type Options struct {
	Dirs paths.Dirs
	// Servers returns the configured servers, and whether any may run: a server
	// obeys the project's files, so it needs a trusted folder.
	Servers func() (configured []config.LanguageServer, trusted bool)
	// Start runs a server and connects to its standard input and output.
	Start func(path string, args []string) (io.ReadWriteCloser, error)
	// Secret reports whether an absolute path must be left out of answers, and
	// Scrub removes secret values from text. Only [Checker.Tool] needs them.
	Secret func(path string) bool
	Scrub  func(string) string
	// Warn tells the user that a server failed.
	Warn func(text string)
	// Wait is how long an edit waits for the answer; 0 means the default.
	Wait time.Duration
}

// Checker starts each server at the first edit of a file in its language, or the
// first question about one.
type Checker struct {
	opts   Options
	checks sync.WaitGroup

	mu sync.Mutex
	// servers are keyed by command line. One that failed stays, so it is not retried.
	servers map[string]*server
	// latest is the newest check of each file, until its result has been told.
	latest map[string]*check
}

type server struct {
	*session
	io.Closer
	warned sync.Once
}

// check is one comparison. Its result is set before done is closed.
type check struct {
	// conversation made the edit, and hears a late result.
	conversation   string
	before, result string
	done           chan struct{}
	cancel         func()
}

// New returns a checker, which must be closed.
func New(opts Options) *Checker {
	if opts.Wait == 0 {
		opts.Wait = limits.LanguageWait
	}
	return &Checker{opts: opts, servers: map[string]*server{}, latest: map[string]*check{}}
}

// AfterEdit returns the errors that are new since the file held before. If the
// server is slow, they come later from [Checker.News].
func (c *Checker) AfterEdit(ctx context.Context, conversation, path string, before []byte) string {
	name, srv := c.serverFor(path)
	if srv == nil {
		return ""
	}
	after, err := textfile.Read(path)
	if err != nil {
		return ""
	}
	before, _ = textfile.Decode(before)
	checkCtx, cancel := context.WithTimeout(context.Background(), limits.LanguageGiveUp)
	ch := &check{conversation: conversation, before: string(before), done: make(chan struct{}), cancel: cancel}
	c.mu.Lock()
	if unheard := c.latest[path]; unheard != nil { // this check answers for that edit too
		unheard.cancel()
		ch.before = unheard.before
	}
	c.latest[path] = ch
	c.mu.Unlock()

	c.checks.Go(func() {
		defer close(ch.done)
		defer cancel()
		old, now, err := srv.compare(checkCtx, path, ch.before, string(after))
		if errors.Is(err, errGone) && checkCtx.Err() == nil {
			srv.warned.Do(func() {
				c.opts.Warn("the language server " + name + " ended; edits go unchecked until mentask restarts")
			})
		}
		if lines := c.introduced(path, old, now); len(lines) > 0 {
			ch.result = "New errors from " + name + ":\n" + strings.Join(lines, "\n")
		}
	})
	select {
	case <-ch.done:
	case <-ctx.Done():
	case <-time.After(c.opts.Wait):
	}
	return c.News(conversation)
}

// News returns the errors that checks have found and that nobody has heard of.
func (c *Checker) News(conversation string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var results []string
	for path, ch := range c.latest {
		if ch.conversation != conversation {
			continue
		}
		select {
		case <-ch.done:
			if delete(c.latest, path); ch.result != "" {
				results = append(results, ch.result)
			}
		default:
		}
	}
	slices.Sort(results)
	return strings.Join(results, "\n")
}

// introduced lists the errors in now that old lacks, going by their text since
// an edit moves lines. It keeps to the edited file's folder: elsewhere a server
// may simply not have got round to an old error before.
func (c *Checker) introduced(edited string, old, now map[string][]diagnostic) (lines []string) {
	for _, path := range slices.Sorted(maps.Keys(now)) {
		if filepath.Dir(path) != filepath.Dir(edited) {
			continue
		}
		had := map[string]int{}
		for _, d := range old[path] {
			had[d.Message]++
		}
		for _, d := range now[path] {
			if had[d.Message]--; had[d.Message] < 0 && d.Severity <= 1 && len(lines) < limits.LanguageErrors {
				at := d.Range.Start
				lines = append(lines, fmt.Sprintf("%s:%d:%d: %.300s", c.opts.Dirs.Show(path), at.Line+1, at.Character+1, strings.Join(strings.Fields(d.Message), " ")))
			}
		}
	}
	return lines
}

func (c *Checker) serverFor(path string) (string, *server) {
	configured, trusted := c.opts.Servers()
	if !trusted {
		c.Close()
		return "", nil
	}
	specs := serversFor(configured, usualServers(), path)
	if len(specs) == 0 || !paths.Within(c.opts.Dirs.Workspace, path) {
		return "", nil
	}
	return specs[0].Name, c.running(specs[0], configured)
}

// running starts a server if need be. It returns nil for one that cannot start.
func (c *Checker) running(spec config.LanguageServer, configured []config.LanguageServer) *server {
	isConfigured := slices.ContainsFunc(configured, func(s config.LanguageServer) bool { return s.Name == spec.Name })
	c.mu.Lock()
	defer c.mu.Unlock()
	key := strings.Join(spec.Command, " ")
	if _, tried := c.servers[key]; !tried {
		// A usual server that is missing may be installed later.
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
	return &server{session: newSession(pipe, c.opts.Dirs.Workspace), Closer: pipe}
}

func usualServers() []config.LanguageServer {
	return []config.LanguageServer{
		{Name: "gopls", Command: []string{"gopls"}, Extensions: []string{".go"}},
		{Name: "ruff", Command: []string{"ruff", "server"}, Extensions: []string{".py", ".pyi"}},
		{Name: "typescript-language-server", Command: []string{"typescript-language-server", "--stdio"}, Extensions: []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}},
	}
}

// serversFor lists the servers for a file. Configured ones come first, and
// replace a usual one of their name.
func serversFor(configured, usual []config.LanguageServer, path string) (all []config.LanguageServer) {
	seen, ext := map[string]bool{}, strings.ToLower(filepath.Ext(path))
	for _, s := range slices.Concat(configured, usual) {
		if !seen[s.Name] && !s.Disabled && len(s.Command) > 0 && slices.Contains(s.Extensions, ext) {
			all = append(all, s)
		}
		seen[s.Name] = true
	}
	return all
}

// Close ends every server.
func (c *Checker) Close() {
	c.mu.Lock()
	servers, checks := c.servers, c.latest
	c.servers, c.latest = map[string]*server{}, map[string]*check{}
	c.mu.Unlock()
	for _, ch := range checks {
		ch.cancel()
	}
	for _, s := range servers {
		if s != nil {
			s.Close()
		}
	}
	c.checks.Wait()
}
