package shelltool

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/trust"
)

// plainDiff stands in for an external diff, which git has no setting to turn off.
const plainDiff = `f() { diff -u -L "a/$1" -L "b/$1" "$2" "$5"; :; }; f`

// listDrivers prints the names of the settings that hold a driver's program, for
// each repository among its arguments. Git reads its own files best, includes
// and all, and runs nothing to do so.
const listDrivers = `for dir; do git -C "$dir" config -z --name-only --get-regexp '^(filter|diff|merge)\.'; done`

// disarmGit returns the environment for a command that is only meant to read.
// A repository's settings can make "git status" or "git diff" run any program,
// so each such setting is overridden.
func (s *Shell) disarmGit(ctx context.Context, line string, grant trust.Grant) ([]string, error) {
	// The shell drops quotes, and inside $'…' a letter can be a number.
	bare := strings.NewReplacer(`"`, "", "'", "", "\\\n", "", `\`, "").Replace(line)
	if !strings.Contains(bare, "git") && !strings.Contains(line, "$'") {
		return s.env(), nil
	}
	env := proc.SetEnv(s.env(), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_EXTERNAL_DIFF")
	names, err := s.driverSettings(ctx, s.repositories(bare), env, grant)
	if err != nil {
		return nil, fmt.Errorf("the command did not run, because git's settings could not be read: %w", err)
	}
	settings := [][2]string{
		{"core.fsmonitor", "false"}, {"core.hooksPath", os.DevNull}, {"core.alternateRefsCommand", "true"},
		{"core.askPass", ""}, {"credential.helper", ""}, {"safe.bareRepository", "explicit"}, {"log.showSignature", "false"},
		{"gpg.program", "false"}, {"gpg.openpgp.program", "false"}, {"gpg.ssh.program", "false"}, {"gpg.x509.program", "false"},
	}
	for _, name := range names {
		if value, ok := harmless(name); ok {
			settings = append(settings, [2]string{name, value})
		}
	}
	return withGitSettings(env, settings...), nil
}

// harmless returns the value that disarms a setting, if it needs one.
func harmless(name string) (value string, ok bool) {
	section, _, _ := strings.Cut(name, ".")
	switch section + filepath.Ext(name) {
	case "filter.clean", "filter.smudge", "filter.process":
		return "", true
	case "filter.required", "diff.cachetextconv", "merge.driver":
		return "false", true
	case "diff.textconv":
		return "cat", true
	case "diff.external", "diff.command":
		return plainDiff, true
	}
	return "", false
}

// repositories lists where git might run: the workspace, the repositories
// inside it, and any folder that the command names, as for cd or -C.
func (s *Shell) repositories(line string) []string {
	dirs := []string{s.opts.Dirs.Workspace}
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()=", r) }) {
		if rest, ok := strings.CutPrefix(word, "~"); ok {
			word = s.opts.Dirs.Home + rest
		} else if !filepath.IsAbs(word) {
			word = s.opts.Dirs.Workspace + "/" + word
		}
		for _, sign := range []string{"/.git", "/HEAD"} {
			if _, err := os.Stat(word + sign); err == nil {
				dirs = append(dirs, word)
			}
		}
	}
	dirs = append(dirs, s.opts.Sandbox.Repositories()...)
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func (s *Shell) driverSettings(ctx context.Context, dirs, env []string, grant trust.Grant) ([]string, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	// A warning on stderr must not end up inside a name.
	p, _, err := s.spawn(append([]string{listDrivers + " 2>/dev/null", "git-config"}, dirs...), env, grant, w, w)
	w.Close()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, limits.GitConfigWait)
	defer cancel()
	defer context.AfterFunc(ctx, p.Kill)()
	text, err := io.ReadAll(io.LimitReader(r, limits.CommandBytes))
	if err != nil || len(text) == limits.CommandBytes {
		p.Kill()
		return nil, fmt.Errorf("their names take more than %d bytes", limits.CommandBytes)
	}
	names := strings.Split(string(text), "\x00")
	slices.Sort(names)
	return slices.Compact(names), ctx.Err()
}
