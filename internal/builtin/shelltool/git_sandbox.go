package shelltool

import (
	"context"
	_ "embed" // for the script
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

//go:embed lockedindex.sh
var lockedIndexScript string

// prepareGit makes .git writable where the gate granted that, and keeps git from
// failing on hidden files. Git cannot see their changes, so the result names them.
func (s *Shell) prepareGit(ctx context.Context, line string, l *launch) error {
	dirs := s.opts.Dirs
	if !l.grant.Git && !strings.Contains(line, "git ") {
		return nil
	}
	parts, _ := shell.Read(line, dirs.Workspace, dirs.Home) // the gate has asked about a line that cannot be read
	root, readsWorktree := git.Root(dirs.Workspace), false
	for _, p := range parts {
		readsWorktree = readsWorktree || p.Git && slices.ContainsFunc(strings.Fields(p.Text), func(word string) bool {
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
		l.env = withGitSettings(l.env, gitSetting{"gc.autoDetach", "false"}, gitSetting{"maintenance.autoDetach", "false"})
	}
	if root == "" || !readsWorktree && !l.grant.Git {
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
	if readsWorktree {
		l.notes = append(l.notes, s.hiddenChangeNotes(ctx, root, hidden, l)...)
	}
	if len(l.opened.Repositories) != 1 {
		return nil
	}
	return s.excludeHidden(ctx, root, hidden, l)
}

// hiddenChangeNotes names the hidden files that the user's own git would show, and this one will not.
func (s *Shell) hiddenChangeNotes(ctx context.Context, root string, hidden []string, l *launch) []string {
	out, _ := git.Output(ctx, s.opts.Dirs, root, append([]string{"status", "--porcelain", "-z", "--no-renames", "--"}, literalPathspecs(hidden)...)...) // the command's own git reports a failure
	var names []string
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if len(entry) > 3 && (entry[1] == 'M' || entry[1] == '?' && l.grant.Git) {
			names = append(names, entry[3:])
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"git neither shows nor stages the changes in " + firstNames(names) + ", which the sandbox hides"}
}

func literalPathspecs(names []string) (pathspecs []string) {
	for _, name := range names {
		pathspecs = append(pathspecs, ":(literal)"+name)
	}
	return pathspecs
}

// excludeHidden has git ignore the hidden files that it does not track, and treat
// the tracked ones as unchanged. Otherwise "git add -A" would fail on either.
func (s *Shell) excludeHidden(ctx context.Context, root string, hidden []string, l *launch) error {
	ignored := git.UserExcludes(ctx, s.opts.Dirs, root)
	for _, name := range hidden {
		ignored = fmt.Appendf(ignored, "\n/%s", rule.Exactly(rule.Read, name).Pattern)
	}
	file, err := s.writeStandIn("gitignore", ignored)
	if err != nil {
		return fmt.Errorf("the command did not run, because secret files could not be kept from git: %w", err)
	}
	l.env = withGitSettings(l.env, gitSetting{"core.excludesFile", file})

	out, _ := git.Output(ctx, s.opts.Dirs, root, append([]string{"ls-files", "-v", "-z", "--"}, literalPathspecs(hidden)...)...) // the command's own git reports a failure
	var tracked []string
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if name, ok := strings.CutPrefix(entry, "H "); ok { // the user has marked the others as skipped or unchanged
			tracked = append(tracked, name)
		}
	}
	if len(tracked) > 0 {
		l.script = append([]string{lockedIndexScript, s.program(), l.script[0], root}, tracked...)
	}
	return nil
}
