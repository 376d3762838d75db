package shelltool

import (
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
)

// hiddenPathNotes returns the hidden paths that the command tried to use, and notes
// that name them.
func (c *command) hiddenPathNotes(failed bool) (notes, touched []string) {
	touched, unwatched := c.confined.Touched()
	show := func(list []string) string {
		names := make([]string, len(list))
		for i, path := range list {
			names[i] = c.shell.opts.Dirs.Show(path)
		}
		return firstNames(names)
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

// readOnlySigns are what programs print, in lower case, when a write meets a read-only mount.
var readOnlySigns = []string{"read-only file system", "erofs"}

// ruleToOffer returns the rule that would open the path on which the command was
// blocked, if there is one.
func (c *command) ruleToOffer(output string, failed bool, touched []string) (rule.Rule, bool) {
	dirs := c.shell.opts.Dirs
	// Some programs name the path on another line than the cause, and Java's give no cause.
	signs := [][]string{readOnlySigns}
	if containsAny(strings.ToLower(output), readOnlySigns...) {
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
		if r := c.pathRule(rule.Read, path); failed && err == nil && !info.IsDir() && wasDenied(output, filepath.Base(path)) && c.rights.wouldOpen(r, path) {
			return r, true
		}
	}
	return rule.Rule{}, false
}

// wasDenied reports whether a program says that it was denied the named file.
// Programs that go through every file of a folder do not count: they can do without
// it.
func wasDenied(output, name string) bool {
	for line := range strings.Lines(output) {
		program, _, _ := strings.Cut(line, ":")
		if strings.Contains(line, name) && containsAny(strings.ToLower(line), "permission denied", "eacces") &&
			!slices.Contains([]string{"grep", "rg", "ag", "find", "tar", "rsync", "zip", "diff", "wc"}, filepath.Base(program)) {
			return true
		}
	}
	return false
}

// wouldOpen reports whether adding an allow rule would open a path that is now
// closed.
func (r Rights) wouldOpen(with rule.Rule, path string) bool {
	set := opening.Set{Dirs: r.Dirs, Allow: []rule.Rule{with}, Forbid: r.Forbid}
	if with.Kind == rule.Read {
		return set.OpensSecret(rule.Read, path)
	}
	return set.Widens(with) && !r.Writes(path)
}

func containsAny(text string, signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

var pathPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("['\"`‘]((?:/|\\.\\./)[^'\"`’\\n]+)['\"`’]|(?:^|[\\s(=])((?:/|\\.\\./)[^\\s:'\"`),]+)")
})

// pathsIn returns the paths in a line of output, the last first. It skips the
// program's own path at the start of a message.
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

// writeRule chooses the rule to offer for a path that could not be written. It is
// wide enough for the program's next files too, but never opens the home folder.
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

// firstNames joins the first few names.
func firstNames(names []string) string {
	if rest := len(names) - limits.NamedPaths; rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limits.NamedPaths], ", "), rest)
	}
	return strings.Join(names, ", ")
}
