// Package opening works out which paths and ports the allow rules open to sandboxed
// commands. The gate uses it to decide that a command can stay in the sandbox, and
// the shell tool to set the sandbox up for it.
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

// Origin marks a rule that was saved in answer to a question about the sandbox. Other
// saved rules open nothing to sandboxed commands, because the user was not asked about
// that.
const Origin = `an "always" answer for the sandbox`

// Set holds rules of any kind. With none, it opens nothing.
type Set struct {
	Dirs paths.Dirs
	// Allow are the allow rules that apply to sandboxed commands, and Forbid the
	// deny and ask rules.
	Allow, Forbid []rule.Rule
}

func anyOf(rules []rule.Rule, kind rule.Kind, is func(glob string) bool) bool {
	return slices.ContainsFunc(rules, func(r rule.Rule) bool { return r.Kind == kind && is(r.Pattern) })
}

// followLinks resolves the symlinks in a glob outside the workspace. It leaves a glob
// inside as it is, because a command could have made the link.
func (s Set) followLinks(glob string) string {
	if paths.Within(s.Dirs.Workspace, s.Dirs.GlobPath(glob)) {
		return glob
	}
	return s.Dirs.RealGlob(glob)
}

func (s Set) startDir(glob string) string {
	dir, _ := s.Dirs.SplitGlob(s.followLinks(glob))
	return dir
}

// Forbids reports whether a deny or an ask rule covers the path.
func (s Set) Forbids(kind rule.Kind, path string) bool {
	return anyOf(s.Forbid, kind, func(glob string) bool { return s.Dirs.Covers(glob, path) || s.Dirs.Covers(s.followLinks(glob), path) })
}

// OpensSecret reports whether an allow rule opens a secret path by naming it. A broad rule
// such as read(**) does not count: the rule's own glob must look secret.
func (s Set) OpensSecret(kind rule.Kind, path string) bool {
	return anyOf(s.Allow, kind, func(glob string) bool { return s.isSecretGlob(glob) && s.Dirs.MatchGlob(s.followLinks(glob), path) }) &&
		!s.Forbids(kind, path) && !paths.Within(s.Dirs.Data, path)
}

func (s Set) isSecretGlob(glob string) bool { return s.Dirs.Secrets().Match(s.Dirs.GlobPath(glob)) }

// OpensPartOf reports whether a read(…) rule opens or forbids only part of a secret folder,
// so that each entry must be judged by itself.
func (s Set) OpensPartOf(dir string) bool {
	inside := func(glob string) bool {
		start, rest := s.Dirs.SplitGlob(s.followLinks(glob))
		return paths.Within(dir, start) && (start != dir || rest != "" && rest != "**")
	}
	if s.OpensSecret(rule.Read, dir) {
		return anyOf(s.Forbid, rule.Read, inside)
	}
	return !s.Forbids(rule.Read, dir) && anyOf(s.Allow, rule.Read, inside)
}

// opensWrite reports whether a write(…) rule opens a folder outside the workspace to
// commands. It does not if a deny or ask rule overlaps that folder, since a mount cannot
// enforce such an exception.
func (s Set) opensWrite(glob string) bool {
	dir := s.startDir(glob)
	return dir != "/" && !paths.Within(s.Dirs.Workspace, dir) && !s.Dirs.IsProtected(dir) &&
		!anyOf(s.Forbid, rule.Write, func(other string) bool {
			start := s.startDir(other)
			return !paths.Within(s.Dirs.Workspace, start) && (paths.Within(dir, start) || s.Dirs.Covers(s.followLinks(other), dir) || paths.Within(start, dir))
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
		dir, rest := s.Dirs.SplitGlob(s.followLinks(r.Pattern))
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

// Writes reports whether commands can create, change and remove a path outside the
// workspace. For that, a rule must open the whole folder that holds it.
func (s Set) Writes(path string) bool {
	return anyOf(s.Allow, rule.Write, func(glob string) bool {
		dir, rest := s.Dirs.SplitGlob(s.followLinks(glob))
		return (rest == "" || rest == "**") && paths.Within(dir, filepath.Dir(path)) && s.opensWrite(glob)
	})
}

var loopbackHosts = []string{"127.0.0.1", "localhost", "::1"}

// LocalPort returns the port of a pattern such as 127.0.0.1:5432, or 0.
func LocalPort(pattern string) int {
	host, text, _ := net.SplitHostPort(strings.ToLower(pattern)) // with no port, text is empty
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || !slices.Contains(loopbackHosts, host) {
		return 0
	}
	return int(port)
}

// LoopbackSpellings are the ways in which a net(…) rule can cover a port of the machine.
func LoopbackSpellings(port int) (all []string) {
	for _, host := range loopbackHosts {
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

// Widens reports whether an allow rule gives sandboxed commands access that they lack by
// default.
func (s Set) Widens(r rule.Rule) bool {
	switch r.Kind {
	case rule.Net:
		return !slices.Contains(loopbackHosts, strings.ToLower(r.Pattern))
	case rule.Read:
		return s.isSecretGlob(r.Pattern)
	case rule.Write:
		return s.opensWrite(r.Pattern)
	}
	return false
}
