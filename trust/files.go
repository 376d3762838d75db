package trust

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// target is a path as it was named and as it really is. What forbids is checked
// against both, and what allows against the real one.
type target struct {
	named, real string
	// info is nil if there is nothing at the path.
	info fs.FileInfo
}

func (j *judgement) target(path string) target {
	t := target{named: filepath.Clean(path), real: paths.Real(j.dirs.Workspace, path)}
	if !filepath.IsAbs(path) {
		t.named = filepath.Join(j.dirs.Workspace, path)
	}
	t.info, _ = os.Lstat(t.real) // what cannot be looked at cannot be opened either
	return t
}

func (t target) either(is func(path string) bool) bool {
	return is(t.real) || t.named != t.real && is(t.named)
}

func (j *judgement) inside(t target) bool { return paths.Within(j.dirs.Workspace, t.real) }

func (j *judgement) forbidPath(kind rule.Kind, verb string, t target) {
	j.forbid(kind, verb+" "+j.dirs.Show(t.real), func(r rule.Rule) bool {
		covers := func(path string) bool { return j.dirs.Covers(r.Pattern, path) }
		return t.either(covers) || j.dirs.Covers(j.dirs.RealGlob(r.Pattern), t.real)
	})
}

// pathAllowed reports whether a read(…) or write(…) rule allows the path. For a
// secret or protected one, a broad rule such as write(**) is not enough: the
// rule's own text must name such a path.
func (j *judgement) pathAllowed(kind rule.Kind, l level, t target, special func(path string) bool) bool {
	return j.allowed(kind, l, func(r rule.Rule) bool {
		glob := r.Pattern
		if !paths.Within(j.dirs.Workspace, j.dirs.GlobPath(glob)) {
			glob = j.dirs.RealGlob(glob) // as /tmp is a link on macOS
		}
		return j.dirs.MatchGlob(glob, t.real) &&
			(special == nil || special(j.dirs.GlobPath(glob)) || r == j.pathRule(kind, t.real))
	})
}

func (j *judgement) pathRule(kind rule.Kind, path string) rule.Rule {
	shown := j.dirs.Show(path)
	if paths.Within(j.dirs.Workspace, path) && strings.HasPrefix(shown, "~") {
		shown = "./" + shown
	}
	return rule.Exactly(kind, shown)
}

func (j *judgement) isSecret(path string) bool {
	if j.secrets == nil {
		j.secrets = new(j.dirs.Secrets())
	}
	return j.secrets.Match(path)
}

// isAgentResource reports whether the path is one of those outside the workspace that
// the agent is told to read: saved output, and the user's skills and plugins.
func (j *judgement) isAgentResource(t target) bool {
	holds := func(dir string) bool { return paths.Within(paths.Real("/", dir), t.real) }
	if paths.Within(j.dirs.Output(), t.real) || holds(filepath.Join(j.dirs.Config, "plugins")) {
		return true
	}
	return slices.ContainsFunc(j.dirs.UserSkills(), func(dir string) bool {
		// A skill is often a link to where its author keeps it.
		skills, _ := os.ReadDir(dir) // most of these folders do not exist
		return holds(dir) || slices.ContainsFunc(skills, func(skill fs.DirEntry) bool {
			return skill.Type() == fs.ModeSymlink && holds(filepath.Join(dir, skill.Name()))
		})
	})
}

// checkRead judges reading a file, by a tool or by a part of a command.
func (j *judgement) checkRead(t target, by *part) {
	j.checkSecret(t, by)
	j.checkLocation(t, by)
}

// checkSecret applies the rules that forbid reading, and asks about a secret path.
func (j *judgement) checkSecret(t target, by *part) {
	j.forbidPath(rule.Read, "reading", t)
	if len(t.real) > limits.PathBytes {
		j.raise(concern{level: risky, reason: "reads a path that is too long to be checked for links"})
	}
	// A folder with such a name is a Python environment, as a rule.
	isPlainFolder := t.info != nil && t.info.IsDir() && !j.isSecret(filepath.Join(t.real, "x"))
	if isPlainFolder || !t.either(j.isSecret) || j.readableInSandbox(t, by) || j.isCommitted(t, by) {
		return
	}
	by.leavesSandbox()
	if !j.pathAllowed(rule.Read, risky, t, j.isSecret) && !by.allowedExactly() {
		j.raiseFor(secretGuard, concern{risky, "reads " + j.dirs.Show(t.real) + ", which looks secret", j.pathRule(rule.Read, t.real)})
	}
}

// checkLocation asks before a path outside the workspace is read or listed.
func (j *judgement) checkLocation(t target, by *part) {
	switch {
	case j.inside(t), j.isAgentResource(t), by != nil && isSystem(t.real):
	case j.pathAllowed(rule.Read, risky, t, nil), j.pathAllowed(rule.Write, risky, t, nil):
	case by.allowedExactly(), by == nil && j.toolAllowed(risky):
	default:
		j.raise(concern{risky, "reads " + j.dirs.Show(t.real) + ", outside the workspace", j.pathRule(rule.Read, t.real)})
	}
}

// isSystem reports whether a path lies among the installed programs, which commands
// often name.
func isSystem(path string) bool {
	dirs := []string{"/usr", "/bin", "/sbin", "/lib", "/lib64", "/opt/homebrew", "/nix/store"}
	return slices.ContainsFunc(dirs, func(dir string) bool { return paths.Within(dir, path) }) && !paths.Within("/usr/home", path)
}

func (j *judgement) isProtected(path string) bool {
	return j.dirs.IsProtected(path) || slices.ContainsFunc(j.protected(), func(p string) bool {
		return strings.EqualFold(p, path) || paths.Within(p, path)
	})
}

// protected lists the protected paths that have a fixed place, and where they lead.
func (j *judgement) protected() []string {
	if j.protectedPaths == nil {
		j.protectedPaths = j.dirs.Protected()
		if j.gate.opts.Protected != nil {
			for _, path := range j.gate.opts.Protected() {
				j.protectedPaths = append(j.protectedPaths, path, paths.Real("/", path))
			}
		}
	}
	return j.protectedPaths
}

// checkWrite asks before a change to a path that is protected, secret, read-only or
// outside the workspace.
func (j *judgement) checkWrite(t target, by *part) {
	j.grant.ReadOnly = false
	j.forbidPath(rule.Write, "writing", t)
	if t.info == nil {
		j.creates = append(j.creates, t.real)
	} else {
		j.checkSecret(t, by) // an edit shows and tests what the file holds
		if j.readableInSandbox(t, by) && !j.sandboxRules().OpensSecret(rule.Write, t.real) {
			by.leavesSandbox() // the sandbox shows it read-only
		}
	}

	var why string
	var special func(string) bool
	guard := modeGuard
	switch {
	case t.either(j.isProtected):
		why, special, guard = "which is protected", j.isProtected, protectedGuard
	case by != nil && !j.inside(t) && !t.either(j.isSecret) && j.sandboxRules().Writes(t.real):
		return
	case !j.inside(t):
		why = "outside the workspace"
	case by == nil && t.info != nil && t.info.Mode().IsRegular() && t.info.Mode()&0o200 == 0:
		why = "which is read-only"
	default:
		return
	}
	by.leavesSandbox()
	if !j.pathAllowed(rule.Write, risky, t, special) && !by.allowedExactly() {
		j.raiseFor(guard, concern{risky, "changes " + j.dirs.Show(t.real) + ", " + why, j.pathRule(rule.Write, t.real)})
	}
}

// checkEdit asks about any change to a file, which needs a yes in manual mode.
func (j *judgement) checkEdit(t target) {
	remedy := j.pathRule(rule.Write, t.real)
	raised := slices.ContainsFunc(j.concerns, func(c concern) bool { return c.remedy == remedy })
	if !raised && !j.pathAllowed(rule.Write, change, t, nil) && !j.toolAllowed(change) {
		j.raise(concern{change, "changes " + j.dirs.Show(t.real), remedy})
	}
}

// readableInSandbox reports whether a part can read a secret path without leaving the sandbox.
func (j *judgement) readableInSandbox(t target, by *part) bool {
	return by != nil && j.sandboxRules().OpensSecret(rule.Read, t.real)
}

// isCommitted reports whether a command may read a secret-looking file because
// the repository holds the same bytes.
func (j *judgement) isCommitted(t target, by *part) bool {
	committed := j.gate.opts.Committed
	return by != nil && committed != nil && !j.sandboxRules().Forbids(rule.Read, t.real) && committed(t.real)
}
