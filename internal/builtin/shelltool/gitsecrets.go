package shelltool

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/shell"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// hideInDiffs returns env with git attributes under which the line's diffs and
// searches leave out secret and denied files. Git takes their content from its
// index and history, where the sandbox cannot hide it.
func (s *Shell) hideInDiffs(ctx context.Context, session, line string, env []string) (_ []string, hides bool, _ error) {
	dirs := s.opts.Dirs
	parts, _ := shell.Read(line, dirs.Workspace, dirs.Home) // the gate has asked about a line that cannot be read
	if s.opts.Hidden == nil || !shell.HidesInDiffs(parts) {
		return env, false, nil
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
		return env, false, nil
	}
	content := fmt.Appendf(git.UserAttributes(ctx, dirs), "\n%s", attributes)
	file := dirs.GitAttributes(fmt.Sprintf("%.8x", sha256.Sum256(content)))
	if !textfile.StampOf(file).Exists() {
		if err := textfile.WriteAtomic(file, content, 0o600); err != nil {
			return nil, false, fmt.Errorf("the command did not run, because secret files could not be hidden from git: %w", err)
		}
	}
	return withGitSettings(env, [2]string{"core.attributesFile", file}), true, nil
}

// withGitSettings adds names and values after the user's own, since the last one wins.
func withGitSettings(env []string, settings ...[2]string) []string {
	count, _ := strconv.Atoi(proc.Getenv(env, "GIT_CONFIG_COUNT")) // unset means none
	added := []string{"GIT_CONFIG_COUNT=" + strconv.Itoa(count+len(settings))}
	for i, setting := range settings {
		added = append(added, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count+i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count+i, setting[1]))
	}
	return proc.SetEnv(env, added...)
}

// hiddenDiffNote keeps the model from believing that a hidden text file is binary.
func (c *command) hiddenDiffNote(output string) string {
	if c.hidesDiffs && (strings.Contains(output, "Binary file") || strings.Contains(output, " Bin ")) {
		return "git is told to treat secret and denied files as binary, so that their content stays hidden"
	}
	return ""
}
