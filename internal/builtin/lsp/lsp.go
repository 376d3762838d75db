// Package lsp asks the project's language server which errors an edit introduced,
// and where symbols are declared and used.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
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
	// latest is the newest check of each file, until [Checker.News] has returned its
	// result.
	latest map[string]*check
}

// check is one comparison. Its result is set before done is closed.
type check struct {
	// conversation made the edit, and gets a late result.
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
	if earlier := c.latest[path]; earlier != nil { // its result was not returned yet, so this check covers that edit too
		earlier.cancel()
		ch.before = earlier.before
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
		if lines := c.newErrors(path, old, now); len(lines) > 0 {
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

// News returns the errors from a conversation's finished checks that it has not had
// yet.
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

// newErrors lists the errors in now that old lacks. It compares their text, since an
// edit moves lines. It keeps to the edited file's folder: elsewhere, the server may
// only now have reached an old error.
func (c *Checker) newErrors(edited string, old, now map[string][]diagnostic) (lines []string) {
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
