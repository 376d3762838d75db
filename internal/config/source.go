package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/trust"
)

// Source says where a hook or a server was defined.
type Source struct {
	// Origin is a file and line.
	Origin string
	// launch is nil for what the user's own files define.
	launch *launch
}

// Verify is called just before each start of the command. It fails if the
// folder's trust is gone, or a script has changed since it was approved.
func (s Source) Verify() error {
	if s.launch == nil || s.launch.store.approved(s.launch.item()) {
		return nil
	}
	return fmt.Errorf("the %s %s (%s) has changed or lost its approval; review it with: mentask trust",
		s.launch.kind, s.launch.name, s.Origin)
}

// launch is a command that a workspace defines.
type launch struct {
	store      *approvals
	dirs       paths.Dirs
	kind, name string
	definition string
	// dir is where command runs.
	dir, command string
}

// item is the definition with the workspace's scripts that it names, as they
// are now. What those scripts load in turn is not covered.
func (l *launch) item() trust.Item {
	content := l.definition + "\n"
	for _, script := range l.scripts() {
		// A missing script adds nothing, so that making it later is a change.
		if info, err := os.Stat(script); err == nil && info.Mode().IsRegular() {
			secret := l.dirs.Secrets().Match(paths.Real("/", script))
			content += fmt.Sprintf("\n# %s\n%s", l.dirs.Show(script), describeFile(script, info, secret))
		}
	}
	return trust.Item{Kind: l.kind, Name: l.name, Content: content}
}

func (l *launch) scripts() []string {
	return slices.DeleteFunc(shell.Scripts(l.command, l.dir, l.dirs.Home), func(path string) bool {
		return !paths.Within(l.dirs.Workspace, path)
	})
}

// describeFile gives a script's text, or the hash of a file that is secret,
// too large or not text.
func describeFile(path string, info fs.FileInfo, secret bool) string {
	if info.Size() > limits.HashedProgramBytes {
		return fmt.Sprintf("(%d bytes, modified %d)\n", info.Size(), info.ModTime().UnixNano())
	}
	f, err := os.Open(path)
	if err != nil {
		return "(unreadable)\n"
	}
	defer f.Close()
	sum := sha256.New()
	head, _ := io.ReadAll(io.LimitReader(io.TeeReader(f, sum), limits.ShownScriptBytes)) // a failed read changes the hash
	if rest, _ := io.Copy(sum, f); rest == 0 && !secret && utf8.Valid(head) && !slices.Contains(head, 0) {
		return string(head)
	}
	return fmt.Sprintf("(SHA-256 %x)\n", sum.Sum(nil))
}

// admit reports whether a command may be used, and ties its source to the approval.
func (l layer) admit(source *Source, ln launch, summary string) bool {
	if l.store == nil {
		return true
	}
	ln.store, ln.dirs = l.store, l.c.Dirs
	ln.dirs.Workspace = l.folder()
	source.launch = &ln
	return l.offer(ln.item(), summary)
}

// admitHooks names a hook by its event and match, which outlast an edit to its
// command, so that the edit can be shown as a diff.
func (l layer) admitHooks(hooks []Hook) {
	seen := map[string]int{}
	for _, h := range hooks {
		name := strings.TrimSpace(h.Event + " " + h.Match)
		if seen[name]++; seen[name] > 1 {
			name += fmt.Sprintf(" #%d", seen[name])
		}
		definition := fmt.Sprintf("event = %q\nmatch = %q\ncommand = %q", h.Event, h.Match, h.Command)
		if h.Timeout > 0 {
			definition += fmt.Sprintf("\ntimeout = %q", h.Timeout)
		}
		if l.folder() != l.c.Dirs.Workspace {
			h.Dir = l.folder()
		}
		ln := launch{kind: "hook", name: name, definition: definition, dir: l.folder(), command: h.Command}
		if l.admit(&h.Source, ln, name+": "+h.Command) {
			l.c.Hooks = append(l.c.Hooks, h)
		}
	}
}

func (l layer) admitLanguageServer(s LanguageServer, definition string) {
	ln := launch{kind: "language server", name: s.Name, definition: definition, dir: l.c.Dirs.Workspace, command: shell.Join(s.Command)}
	if l.admit(&s.Source, ln, definition) {
		l.c.LanguageServers = slices.DeleteFunc(l.c.LanguageServers, func(old LanguageServer) bool { return old.Name == s.Name })
		l.c.LanguageServers = append(l.c.LanguageServers, s)
	}
}

// Protected lists the paths that the settings add to the built-in protected
// ones: other programs' settings that hold rules, the workspace's scripts that guard
// hooks run, and what write(…) rules deny, as far as it can be named without walking the workspace.
func (c *Config) Protected() []string {
	all := slices.Clone(c.ruleFiles)
	for _, h := range c.Hooks {
		if h.Event == "toolcall" || h.Event == "screen" {
			ln := launch{dirs: c.Dirs, dir: cmp.Or(h.Dir, c.Dirs.Workspace), command: h.Command}
			ln.dirs.Workspace = ln.dir
			all = append(all, ln.scripts()...)
		}
	}
	for _, glob := range c.Denied(rule.Write) {
		if dir, rest := c.Dirs.SplitGlob(glob); rest == "" || rest == "**" {
			all = append(all, dir)
		} else if rest = strings.TrimSuffix(rest, "/**"); !strings.Contains(rest, "**") {
			all = append(all, paths.Matches(dir, rest)...)
		}
	}
	return all
}

// keepGuards carries over the toolcall hooks of old whose new form is held
// back. Without that, changing a guard would switch it off in a running agent.
func (c *Config) keepGuards(old *Config) {
	for _, h := range old.Hooks {
		if c.Trusted && h.launch != nil && h.Event == "toolcall" && slices.ContainsFunc(c.HeldBack(), func(o Offer) bool {
			return o.Item.Kind == h.launch.kind && o.Item.Name == h.launch.name+h.launch.store.label()
		}) {
			c.Hooks = append(c.Hooks, h)
		}
	}
}
