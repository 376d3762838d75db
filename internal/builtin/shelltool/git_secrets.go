package shelltool

import (
	"context"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// hideInDiffs sets git attributes under which the line's diffs and searches leave
// out secret and denied files. Git takes their content from its index and history,
// where the sandbox cannot hide it.
func (s *Shell) hideInDiffs(ctx context.Context, session, line string, l *launch) error {
	dirs := s.opts.Dirs
	parts, _ := shell.Read(line, dirs.Workspace, dirs.Home) // the gate has asked about a line that cannot be read
	if !shell.HidesInDiffs(parts) {
		return nil
	}
	var attributes string
	secrets, denied := s.opts.Hidden(session)
	if secrets {
		attributes = paths.SecretAttributes()
	}
	for _, p := range parts {
		if p.Content != nil {
			attributes += dirs.DeniedAttributes(git.Root(paths.Real("/", p.Content.Dir)), denied)
		}
	}
	if attributes == "" {
		return nil
	}
	content := fmt.Appendf(git.UserAttributes(ctx, dirs), "\n%s", attributes)
	file := dirs.GitAttributes(contentKey(content))
	if err := writeOnce(file, content); err != nil {
		return fmt.Errorf("the command did not run, because secret files could not be hidden from git: %w", err)
	}
	l.env, l.hidesDiffs = withGitSettings(l.env, gitSetting{"core.attributesFile", file}), true
	return nil
}

// hiddenDiffNote keeps the model from believing that a hidden text file is binary.
func (c *command) hiddenDiffNote(output string) string {
	if c.hidesDiffs && (strings.Contains(output, "Binary file") || strings.Contains(output, " Bin ")) {
		return "git is told to treat secret and denied files as binary, so that their content stays hidden"
	}
	return ""
}
