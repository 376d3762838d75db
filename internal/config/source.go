package config

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/trust"
)

// Source says where a hook or a server was defined.
type Source struct {
	// Origin is a file and line.
	Origin string
	// command is nil for what the user's own files define.
	command *workspaceCommand
}

// Verify is called just before each start of the command. It fails if the
// folder's trust is gone, or a script has changed since it was approved.
func (s Source) Verify() error {
	if s.command == nil || s.command.approvals.approved(s.command.item()) {
		return nil
	}
	return fmt.Errorf("the %s %s (%s) has changed or lost its approval; review it with: mentask trust",
		s.command.kind, s.command.name, s.Origin)
}

// workspaceCommand is a hook or server that a workspace defines, with all that is
// needed to check its approval.
type workspaceCommand struct {
	approvals  *approvals
	dirs       paths.Dirs
	kind, name string
	definition string
	// dir is where command runs.
	dir, command string
}

// item is what the user approves: the definition, and the current text of the
// workspace's scripts that it names. What those scripts load in turn is not covered.
func (wc *workspaceCommand) item() trust.Item {
	content := wc.definition + "\n"
	for _, script := range wc.scripts() {
		// A missing script adds nothing, so that making it later is a change.
		if info, err := os.Stat(script); err == nil && info.Mode().IsRegular() {
			secret := wc.dirs.Secrets().Match(paths.Real("/", script))
			content += fmt.Sprintf("\n# %s\n%s", wc.dirs.Show(script), describeFile(script, info, secret))
		}
	}
	return trust.Item{Kind: wc.kind, Name: wc.name, Content: content}
}

func (wc *workspaceCommand) scripts() []string {
	return slices.DeleteFunc(shell.Scripts(wc.command, wc.dir, wc.dirs.Home), func(path string) bool {
		return !paths.Within(wc.dirs.Workspace, path)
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

// offerCommand is offer for a hook or a server. It also sets source, so that
// [Source.Verify] can check the approval again later.
func (l layer) offerCommand(source *Source, wc workspaceCommand, summary string) bool {
	if l.approvals == nil {
		return true
	}
	wc.approvals, wc.dirs = l.approvals, l.c.Dirs
	wc.dirs.Workspace = l.folder()
	source.command = &wc
	return l.offer(wc.item(), summary)
}

// addHooks adds the hooks that are in force. For approval a hook is named by its event
// and match, which stay the same when its command is edited, so that the edit can be
// shown as a diff.
func (l layer) addHooks(hooks []Hook) {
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
		wc := workspaceCommand{kind: "hook", name: name, definition: definition, dir: l.folder(), command: h.Command}
		if l.offerCommand(&h.Source, wc, name+": "+h.Command) {
			l.c.Hooks = append(l.c.Hooks, h)
		}
	}
}

func (l layer) addLanguageServer(s LanguageServer, definition string) {
	wc := workspaceCommand{kind: "language server", name: s.Name, definition: definition, dir: l.c.Dirs.Workspace, command: shell.Join(s.Command)}
	if l.offerCommand(&s.Source, wc, definition) {
		l.c.LanguageServers = slices.DeleteFunc(l.c.LanguageServers, func(old LanguageServer) bool { return old.Name == s.Name })
		l.c.LanguageServers = append(l.c.LanguageServers, s)
	}
}

// CommandItem returns the item to approve for a definition that runs command in the
// workspace. It covers the definition and the workspace's scripts that the command
// names.
func CommandItem(dirs paths.Dirs, kind, name, definition, command string) trust.Item {
	wc := workspaceCommand{dirs: dirs, kind: kind, name: name, definition: definition, dir: dirs.Workspace, command: command}
	return wc.item()
}
