// Package git runs git on a repository that may be untrusted.
//
// A repository's settings can make even "git status" run a program, through a
// file monitor, a filter, a diff driver or a hook, and git has no switch to
// ignore them. So git is pointed at a private, empty repository that borrows
// only the real one's commit, index and objects.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Output runs a git command that reads, such as status, diff or log, in the
// repository at root. It sees HEAD but no branches, and the user's own settings
// but none of the repository's. Submodules are not entered.
func Output(ctx context.Context, dirs paths.Dirs, root string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, limits.GitTimeout)
	defer cancel()
	return runPrivate(ctx, dirs, root, args...)
}

// runPrivate is [Output] with no limit on its time.
func runPrivate(ctx context.Context, dirs paths.Dirs, root string, args ...string) ([]byte, error) {
	actual, err := readLayout(ctx, dirs, root)
	if err != nil {
		return nil, err
	}
	private, err := os.MkdirTemp("", "mentask-git-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(private)
	if err := writePrivateRepository(private, actual); err != nil {
		return nil, err
	}
	if args[0] == "status" || args[0] == "diff" {
		args = append([]string{args[0], "--ignore-submodules=dirty"}, args[1:]...)
	}
	return run(ctx, root, append(userEnv(dirs),
		"GIT_DIR="+private, "GIT_WORK_TREE="+root,
		"GIT_INDEX_FILE="+filepath.Join(actual.own, "index"), "GIT_OBJECT_DIRECTORY="+filepath.Join(actual.common, "objects"),
	), args...)
}

// userEnv lets git find the user's own settings.
func userEnv(dirs paths.Dirs) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dirs.Home, "XDG_CONFIG_HOME=" + filepath.Dir(dirs.Config),
		"GIT_OPTIONAL_LOCKS=0", "LC_ALL=C",
	}
}

// writePrivateRepository fills the empty folder private with a repository that has
// the HEAD, ignore rules and attributes of the actual one, but none of its settings.
func writePrivateRepository(private string, actual layout) error {
	head := cmp.Or(actual.head, "ref: refs/heads/unborn")
	config := "[core]\nfsmonitor = false\nhooksPath = /dev/null\n"
	if actual.sha256 {
		config += "repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	files := map[string][]byte{"HEAD": []byte(head + "\n"), "config": []byte(config)}
	for _, name := range []string{"info/exclude", "info/attributes", "shallow"} {
		if data, err := textfile.ReadBytes(filepath.Join(actual.common, name)); err == nil {
			files[name] = data
		}
	}
	err := errors.Join(os.Mkdir(filepath.Join(private, "refs"), 0o700), os.Mkdir(filepath.Join(private, "info"), 0o700))
	for name, data := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(private, name), data, 0o600))
	}
	return err
}

func run(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, env, &stdout, &stderr
	runToEnd := proc.RunSingle // a filter of the user's ends when git closes its input
	if args[0] == "worktree" || args[0] == "read-tree" {
		// A checkout starts other programs, and needs a TERM to remove what it has half made.
		runToEnd = proc.Run
	}
	exit, err := runToEnd(ctx, cmd)
	if err == nil && exit != (proc.Exit{}) {
		err = fmt.Errorf("git %s failed: %s", args[0], bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.Bytes(), err
}

// runDirect runs git on the real repository, for the commands that need its branches.
// Hooks and the file monitor are off, and only a checkout would run a filter.
func runDirect(ctx context.Context, dirs paths.Dirs, dir string, args ...string) (string, error) {
	env := append(userEnv(dirs),
		"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_0=core.hooksPath", "GIT_CONFIG_VALUE_0=/dev/null",
		"GIT_CONFIG_KEY_1=core.fsmonitor", "GIT_CONFIG_VALUE_1=false")
	out, err := run(ctx, dir, env, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// query runs a git command that only reads settings, and so starts no program
// that they name. It returns what git printed, less the last newline. Such commands
// fail when there is nothing to print, so the error is dropped.
func query(ctx context.Context, dirs paths.Dirs, dir string, args ...string) string {
	ctx, cancel := context.WithTimeout(ctx, limits.GitTimeout)
	defer cancel()
	out, _ := run(ctx, dir, userEnv(dirs), args...)
	return strings.TrimSuffix(string(out), "\n")
}
