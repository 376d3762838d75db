package shelltool

import (
	"context"
	"crypto/sha256"
	_ "embed" // for the script
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

//go:embed lockedindex.sh
var lockedIndex string

// prepareGit opens .git where that was granted, and keeps git from stumbling over
// hidden files. Git cannot see their changes, so the result names them.
func (s *Shell) prepareGit(ctx context.Context, line string, l *launch) error {
	dirs := s.opts.Dirs
	if !l.grant.Git && !strings.Contains(line, "git ") {
		return nil
	}
	parts, _ := shell.Read(line, dirs.Workspace, dirs.Home) // the gate has asked about a line that cannot be read
	root, looks := git.Root(dirs.Workspace), false
	for _, p := range parts {
		looks = looks || p.Git && slices.ContainsFunc(strings.Fields(p.Text), func(word string) bool {
			return slices.Contains([]string{"status", "diff", "add", "commit", "stash"}, word)
		})
		if p.GitWrite != nil && l.grant.Git {
			if root = git.Root(paths.Real("/", p.GitWrite.Dir)); root != "" && !slices.Contains(l.opened.Repositories, root) {
				l.opened.Repositories = append(l.opened.Repositories, root)
			}
		}
	}
	if l.grant.Git {
		// Nothing outlives such a command, so git must not tidy up in the background.
		l.env = withGitSettings(l.env, [2]string{"gc.autoDetach", "false"}, [2]string{"maintenance.autoDetach", "false"})
	}
	if root == "" || !looks && !l.grant.Git {
		return nil
	}
	var hidden []string
	for _, path := range s.opts.Sandbox.Hides(l.opened) {
		if name, ok := strings.CutPrefix(path, root+"/"); ok {
			hidden = append(hidden, name)
		}
	}
	if len(hidden) == 0 {
		return nil
	}
	if looks {
		l.notes = append(l.notes, s.hiddenChanges(ctx, root, hidden, l)...)
	}
	if len(l.opened.Repositories) != 1 {
		return nil
	}
	return s.leaveOut(ctx, root, hidden, l)
}

// hiddenChanges names the hidden files that the user's own git would show, and this one will not.
func (s *Shell) hiddenChanges(ctx context.Context, root string, hidden []string, l *launch) []string {
	out, _ := git.Output(ctx, s.opts.Dirs, root, append([]string{"status", "--porcelain", "-z", "--no-renames", "--"}, literal(hidden)...)...) // git itself will say
	var names []string
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if len(entry) > 3 && (entry[1] == 'M' || entry[1] == '?' && l.grant.Git) {
			names = append(names, entry[3:])
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"git neither shows nor stages the changes in " + listed(names) + ", which the sandbox hides"}
}

func literal(names []string) (pathspecs []string) {
	for _, name := range names {
		pathspecs = append(pathspecs, ":(literal)"+name)
	}
	return pathspecs
}

// leaveOut has git ignore the hidden files that it does not track, and take the
// others for unchanged. Otherwise "git add -A" would fail on either.
func (s *Shell) leaveOut(ctx context.Context, root string, hidden []string, l *launch) error {
	ignored := git.UserExcludes(ctx, s.opts.Dirs, root)
	for _, name := range hidden {
		ignored = fmt.Appendf(ignored, "\n/%s", rule.Exactly(rule.Read, name).Pattern)
	}
	file, err := s.standIn("gitignore", ignored)
	if err != nil {
		return fmt.Errorf("the command did not run, because secret files could not be kept from git: %w", err)
	}
	l.env = withGitSettings(l.env, [2]string{"core.excludesFile", file})

	out, _ := git.Output(ctx, s.opts.Dirs, root, append([]string{"ls-files", "-v", "-z", "--"}, literal(hidden)...)...) // git itself will say
	var tracked []string
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if name, ok := strings.CutPrefix(entry, "H "); ok { // other letters are the user's own marks
			tracked = append(tracked, name)
		}
	}
	if len(tracked) > 0 {
		l.script = append([]string{lockedIndex, s.program(), l.script[0], root}, tracked...)
	}
	return nil
}

// standIn returns a file with the given content, which commands can read and not change.
func (s *Shell) standIn(kind string, content []byte) (string, error) {
	file := filepath.Join(s.opts.Dirs.StandIns(), fmt.Sprintf("%s-%.8x", kind, sha256.Sum256(content)))
	if textfile.StampOf(file).Exists() {
		return file, nil
	}
	return file, textfile.WriteAtomic(file, content, 0o600)
}

// listed joins the first few names.
func listed(names []string) string {
	if rest := len(names) - limits.NamedPaths; rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limits.NamedPaths], ", "), rest)
	}
	return strings.Join(names, ", ")
}
