package shelltool

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/trust"
)

// plainDiff replaces an external diff program, which git has no setting to turn off.
const plainDiff = `f() { diff -u -L "a/$1" -L "b/$1" "$2" "$5"; :; }; f`

// listDriversScript prints the settings that hold a driver's program, with their scopes, for
// each repository among its arguments. Git reads its own files best, includes
// and all, and runs nothing to do so.
const listDriversScript = `for dir; do git -C "$dir" config -z --show-scope --get-regexp '^(filter|diff|merge)\.'; done`

// disarmGit sets the environment of a command that is only meant to read.
// A repository's settings can make "git status" or "git diff" run any program,
// so each such setting is overridden. The user's own filters are trusted: without
// them git would report changes that are none.
func (s *Shell) disarmGit(ctx context.Context, line string, l *launch) error {
	// The shell drops quotes, and inside $'…' a letter can be a number.
	unquoted := strings.NewReplacer(`"`, "", "'", "", "\\\n", "", `\`, "").Replace(line)
	if !strings.Contains(unquoted, "git") && !strings.Contains(line, "$'") {
		return nil
	}
	env := proc.SetEnv(s.env(), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_EXTERNAL_DIFF")
	drivers, err := s.driverSettings(ctx, s.repositories(unquoted), env, l.grant)
	if err != nil {
		return fmt.Errorf("the command did not run, because git's settings could not be read: %w", err)
	}
	settings := []gitSetting{
		{"core.fsmonitor", "false"}, {"core.hooksPath", os.DevNull}, {"core.alternateRefsCommand", "true"},
		{"core.askPass", ""}, {"credential.helper", ""}, {"safe.bareRepository", "explicit"}, {"log.showSignature", "false"},
		{"gpg.program", "false"}, {"gpg.openpgp.program", "false"}, {"gpg.ssh.program", "false"}, {"gpg.x509.program", "false"},
	}
	var filtersOff []string
	for _, name := range slices.Sorted(maps.Keys(drivers)) {
		d := drivers[name]
		value, ok := disarmedValue(name)
		switch {
		case !ok:
			continue
		case d.userValue != nil && value != plainDiff && !strings.HasSuffix(name, ".cachetextconv"):
			value = *d.userValue
		case value == "" && !strings.HasSuffix(name, ".smudge"):
			filtersOff = append(filtersOff, name)
		}
		settings = append(settings, gitSetting{name, value})
	}
	if len(filtersOff) > 0 && containsAny(unquoted, " status", " diff") {
		l.notes = append(l.notes, "git ran without the repository's own "+firstNames(filtersOff)+", so it may show unchanged files as changed")
	}
	if _, lfs := drivers["filter.lfs.clean"]; lfs && !l.grant.Unsandboxed {
		settings = append(settings, gitSetting{"lfs.storage", sandbox.Temp + "/lfs"}) // its filter writes a copy of each file
	}
	l.env = withGitSettings(env, settings...)
	return nil
}

// driverSetting is one setting of a filter, diff or merge driver.
type driverSetting struct {
	// userValue is its value in the user's or the system's git config, or nil.
	userValue *string
}

// disarmedValue returns the value that disarms a setting, if it needs one.
func disarmedValue(name string) (value string, ok bool) {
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

func (s *Shell) driverSettings(ctx context.Context, dirs, env []string, grant trust.Grant) (map[string]driverSetting, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	// A warning on stderr must not end up inside a name.
	p, _, err := s.spawn(launch{script: append([]string{listDriversScript + " 2>/dev/null", "git-config"}, dirs...), env: env, grant: grant}, w, w)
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
		return nil, fmt.Errorf("they take more than %d bytes", limits.CommandBytes)
	}
	drivers := map[string]driverSetting{}
	for fields := strings.Split(string(text), "\x00"); len(fields) >= 2; fields = fields[2:] {
		name, value, hasValue := strings.Cut(fields[1], "\n")
		d := drivers[name]
		if !hasValue {
			value = "true"
		}
		if fields[0] == "global" || fields[0] == "system" {
			d.userValue = &value
		}
		drivers[name] = d
	}
	return drivers, ctx.Err()
}
