package shelltool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/opening"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/trust"
)

// hiddenNotes names the hidden paths that the command looked at. It returns those too.
func (c *command) hiddenNotes(failed bool) (notes, touched []string) {
	touched, unwatched := c.confined.Touched()
	show := func(list []string) string {
		names := make([]string, len(list))
		for i, path := range list {
			names[i] = c.shell.opts.Dirs.Show(path)
		}
		return listed(names)
	}
	if i := slices.Index(touched, c.shell.opts.Dirs.Output()); i >= 0 {
		touched = slices.Delete(touched, i, i+1)
		notes = append(notes, "the sandbox hides saved output here; read_file and grep_search open this conversation's own")
	}
	if len(touched) > 0 {
		notes = append(notes, "the sandbox hides secret files, and the command looked at "+show(touched))
	}
	if len(unwatched) > 0 && failed {
		notes = append(notes, "the cause may be that the sandbox hides "+show(unwatched))
	}
	return notes, touched
}

// blockedRule returns the rule that would open the path on which the command was
// blocked, if there is one.
func (c *command) blockedRule(output string, failed bool, touched []string) (rule.Rule, bool) {
	dirs := c.shell.opts.Dirs
	// Some programs name the path on another line than the cause, and Java's give no cause.
	readOnly := []string{"read-only file system", "erofs"}
	signs := [][]string{readOnly}
	if containsAny(strings.ToLower(output), readOnly...) {
		signs = append(signs, []string{"failed to", "could not", "cannot", "unable to"})
	} else if failed {
		signs = append(signs, []string{"could not create", "failed to create", "unable to create", ".lck ("})
	}
	for _, sign := range signs {
		for line := range strings.Lines(output) {
			lower := strings.ToLower(line)
			if !containsAny(lower, sign...) {
				continue
			}
			for _, path := range pathsIn(line, dirs) {
				if r, ok := c.writeRule(path, containsAny(lower, "mkdir", "directory")); ok {
					return r, true
				}
			}
		}
	}
	for _, path := range touched {
		info, err := os.Lstat(path)
		if r := c.pathRule(rule.Read, path); failed && err == nil && !info.IsDir() && needed(output, filepath.Base(path)) && c.rights.wouldOpen(r, path) {
			return r, true
		}
	}
	return rule.Rule{}, false
}

// needed reports whether a program says that it was denied the named file. One
// that goes through every file of a folder had no need of that one.
func needed(output, name string) bool {
	for line := range strings.Lines(output) {
		program, _, _ := strings.Cut(line, ":")
		if strings.Contains(line, name) && containsAny(strings.ToLower(line), "permission denied", "eacces") &&
			!slices.Contains([]string{"grep", "rg", "ag", "find", "tar", "rsync", "zip", "diff", "wc"}, filepath.Base(program)) {
			return true
		}
	}
	return false
}

func (r Rights) wouldOpen(with rule.Rule, path string) bool {
	set := opening.Set{Dirs: r.Dirs, Allow: []rule.Rule{with}, Forbid: r.Forbid}
	if with.Kind == rule.Read {
		return set.Names(rule.Read, path)
	}
	return set.Widens(with) && !r.Writes(path)
}

func containsAny(text string, signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

var pathPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("['\"`‘]((?:/|\\.\\./)[^'\"`’\\n]+)['\"`’]|(?:^|[\\s(=])((?:/|\\.\\./)[^\\s:'\"`),]+)")
})

// pathsIn returns the paths in a line of output, the last first. It leaves out the
// program's own, with which a message begins.
func pathsIn(line string, dirs paths.Dirs) (found []string) {
	if program, rest, ok := strings.Cut(line, ": "); ok && !strings.Contains(program, " ") && strings.Contains(rest, ": ") {
		line = rest
	}
	for _, m := range slices.Backward(pathPattern().FindAllStringSubmatch(line, limits.NamedPaths)) {
		found = append(found, paths.Real(dirs.Workspace, m[1]+m[2]))
	}
	return found
}

func (c *command) pathRule(kind rule.Kind, path string) rule.Rule {
	shown := c.shell.opts.Dirs.Show(path)
	if paths.Within(c.shell.opts.Dirs.Workspace, path) && strings.HasPrefix(shown, "~") {
		shown = "./" + shown
	}
	return rule.Exactly(kind, shown)
}

// writeRule chooses what to offer for a path that could not be written: enough
// that the program will not be blocked again at its next file, and never the home.
func (c *command) writeRule(path string, isFolder bool) (rule.Rule, bool) {
	dirs := c.shell.opts.Dirs
	if paths.Within(dirs.Workspace, path) || dirs.IsProtected(path) || dirs.Secrets().Match(path) {
		return rule.Rule{}, false
	}
	top := toolFolder(dirs.Home, path)
	if root := git.Root(dirs.Workspace); paths.Within(root, path) && !paths.Within(root, dirs.Home) {
		top = root
	} else if top == "" {
		for top = filepath.Dir(path); !exists(top); {
			top = filepath.Dir(top)
		}
	}
	if paths.Within(top, dirs.Home) || filepath.Dir(top) == "/" {
		top = path
	}
	r := c.pathRule(rule.Write, top)
	if info, err := os.Stat(top); err == nil && info.IsDir() || err != nil && (top != path || isFolder) {
		r.Pattern += "/**"
	} else if err != nil {
		return r, false // a mount cannot open a file that does not exist
	}
	return r, !paths.Within(top, dirs.Home) && c.rights.wouldOpen(r, path)
}

// toolFolder returns the folder in which one program keeps its files, such as
// ~/.gradle or ~/.cache/bazel, if the path lies in one.
func toolFolder(home, path string) string {
	for _, base := range []string{"/.local/share/", "/.local/state/", "/.local/", "/.cache/", "/.config/", "/"} {
		if rest, ok := strings.CutPrefix(path, home+base); ok && (base != "/" || strings.HasPrefix(rest, ".")) {
			name, _, _ := strings.Cut(rest, "/")
			return home + base + name
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// offer asks the user to open a path, and says what came of it.
func (c *command) offer(ctx context.Context, r rule.Rule) string {
	blocked := "the sandbox blocked it for lack of the rule " + r.String()
	offers, caller := &c.shell.offers, c.caller
	if c.door == nil {
		return blocked
	}
	err := offers.refusal(caller, r)
	if err == nil {
		if err = c.door.open(ctx, r, false); err == nil || errors.Is(err, trust.ErrRefused) {
			offers.answer(caller, r, err)
		}
	}
	if err != nil {
		return fmt.Sprintf("%s, which was %v", blocked, err)
	}
	return blocked + ", which the user has now granted: run the command again"
}
