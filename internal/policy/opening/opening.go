// Package opening works out what the allow rules open to sandboxed commands. The
// gate uses it to keep such a command in the sandbox, and the shell to set that up.
package opening

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Origin marks a rule that was saved in answer to a question about the sandbox.
// No other saved rule reaches commands: the user said yes to something else.
const Origin = `an "always" answer for the sandbox`

// Set holds rules of any kind. With none, it opens nothing.
type Set struct {
	Dirs paths.Dirs
	// Allow are the allow rules that reach commands, and Forbid the deny and ask rules.
	Allow, Forbid []rule.Rule
}

func anyOf(rules []rule.Rule, kind rule.Kind, is func(glob string) bool) bool {
	return slices.ContainsFunc(rules, func(r rule.Rule) bool { return r.Kind == kind && is(r.Pattern) })
}

// real follows the links in a glob outside the workspace. One inside could have
// been made by a command.
func (s Set) real(glob string) string {
	if paths.Within(s.Dirs.Workspace, s.Dirs.GlobPath(glob)) {
		return glob
	}
	return s.Dirs.RealGlob(glob)
}

func (s Set) start(glob string) string {
	dir, _ := s.Dirs.SplitGlob(s.real(glob))
	return dir
}

// Forbids reports whether a deny or an ask rule covers the path.
func (s Set) Forbids(kind rule.Kind, path string) bool {
	return anyOf(s.Forbid, kind, func(glob string) bool { return s.Dirs.Covers(glob, path) || s.Dirs.Covers(s.real(glob), path) })
}

// Names reports whether a rule opens a secret path. A broad rule such as read(**)
// does not: its own text must name a secret.
func (s Set) Names(kind rule.Kind, path string) bool {
	return anyOf(s.Allow, kind, func(glob string) bool { return s.namesSecret(glob) && s.Dirs.MatchGlob(s.real(glob), path) }) &&
		!s.Forbids(kind, path) && !paths.Within(s.Dirs.Data, path)
}

func (s Set) namesSecret(glob string) bool { return s.Dirs.Secrets().Match(s.Dirs.GlobPath(glob)) }

// Divides reports whether a secret folder must be judged entry by entry, because
// a read(…) rule starts inside it.
func (s Set) Divides(dir string) bool {
	inside := func(glob string) bool {
		start, rest := s.Dirs.SplitGlob(s.real(glob))
		return paths.Within(dir, start) && (start != dir || rest != "" && rest != "**")
	}
	if s.Names(rule.Read, dir) {
		return anyOf(s.Forbid, rule.Read, inside)
	}
	return !s.Forbids(rule.Read, dir) && anyOf(s.Allow, rule.Read, inside)
}

// opensWrite reports whether a write(…) rule reaches outside the workspace, to
// where no rule forbids writing. A mount could not hold a command to such a rule.
func (s Set) opensWrite(glob string) bool {
	dir := s.start(glob)
	return dir != "/" && !paths.Within(s.Dirs.Workspace, dir) && !s.Dirs.IsProtected(dir) &&
		!anyOf(s.Forbid, rule.Write, func(other string) bool {
			start := s.start(other)
			return !paths.Within(s.Dirs.Workspace, start) && (paths.Within(dir, start) || s.Dirs.Covers(s.real(other), dir) || paths.Within(start, dir))
		})
}

// Writable lists the existing paths outside the workspace that commands may
// change. It makes the folder of a rule such as write(~/.gradle/**), which a
// command could not.
func (s Set) Writable() (list []string) {
	for _, r := range s.Allow {
		if r.Kind != rule.Write || !s.opensWrite(r.Pattern) {
			continue
		}
		dir, rest := s.Dirs.SplitGlob(s.real(r.Pattern))
		matches := []string{dir}
		if rest == "**" {
			_ = os.MkdirAll(dir, 0o777) // the command will say what is wrong
		} else if rest != "" {
			matches = paths.Matches(dir, strings.TrimSuffix(rest, "/**"))
		}
		for _, path := range matches[:min(len(matches), limits.OpenedPaths)] {
			if _, err := os.Lstat(path); err == nil && paths.Real("/", path) == path && !s.Dirs.IsProtected(path) {
				list = append(list, path)
			}
		}
	}
	return list
}

// Writes reports whether commands can make, change and remove a path outside the
// workspace, which takes its whole folder.
func (s Set) Writes(path string) bool {
	return anyOf(s.Allow, rule.Write, func(glob string) bool {
		dir, rest := s.Dirs.SplitGlob(s.real(glob))
		return (rest == "" || rest == "**") && paths.Within(dir, filepath.Dir(path)) && s.opensWrite(glob)
	})
}

// LocalPort returns the port of a pattern such as 127.0.0.1:5432, or 0.
func LocalPort(pattern string) int {
	host, text, _ := net.SplitHostPort(strings.ToLower(pattern)) // with no port, text is empty
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || host != "127.0.0.1" && host != "localhost" && host != "::1" {
		return 0
	}
	return int(port)
}

// LoopbackSpellings are the ways in which a net(…) rule can cover a port of the machine.
func LoopbackSpellings(port int) (all []string) {
	for _, host := range []string{"127.0.0.1", "localhost", "::1"} {
		all = append(all, host, net.JoinHostPort(host, strconv.Itoa(port)))
	}
	return all
}

// Ports lists the ports of the machine's loopback that commands may reach. One
// that a listen(…) rule names is left to the sandbox's own server.
func (s Set) Ports() (ports []int) {
	for _, r := range s.Allow {
		port := LocalPort(r.Pattern)
		if r.Kind != rule.Net || port == 0 || slices.Contains(ports, port) || slices.Contains(s.Allow, rule.Rule{Kind: rule.Listen, Pattern: strconv.Itoa(port)}) {
			continue
		}
		if !anyOf(s.Forbid, rule.Net, func(pattern string) bool {
			return slices.ContainsFunc(LoopbackSpellings(port), rule.Rule{Kind: rule.Net, Pattern: strings.ToLower(pattern)}.Match)
		}) {
			ports = append(ports, port)
		}
	}
	return ports
}

// Widens reports whether an allow rule, which also means something to other
// tools, opens anything to commands.
func (s Set) Widens(r rule.Rule) bool {
	switch r.Kind {
	case rule.Net:
		return !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, strings.ToLower(r.Pattern))
	case rule.Read:
		return s.namesSecret(r.Pattern)
	case rule.Write:
		return s.opensWrite(r.Pattern)
	}
	return false
}
