package packs

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/proc"
)

// repository is one commit in a temporary bare repository. It is never checked out, so
// git follows none of the pack's links and runs none of its filters or hooks.
type repository struct{ dir, commit string }

// fetchCommit downloads one commit. It uses the user's own git settings, which hold
// their logins.
func fetchCommit(ctx context.Context, address, ref string) (r repository, err error) {
	if local := strings.TrimPrefix(address, "file://"); filepath.IsAbs(local) {
		if err := checkGitSettings(ctx, local); err != nil {
			return r, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, limits.PackFetch)
	defer cancel()
	if r.dir, err = os.MkdirTemp("", "mentask-fetch-"); err != nil {
		return r, err
	}
	if r.commit, err = r.fetch(ctx, address, ref); err != nil {
		if r.downloadTooLarge() {
			err = fmt.Errorf("it is too large: the limit for a download is %d MB; clone it yourself, and add the pack from that folder", limits.PackBytes>>20)
		}
		os.RemoveAll(r.dir)
		return r, fmt.Errorf("fetch %s: %w", address, err)
	}
	return r, nil
}

func (r repository) fetch(ctx context.Context, address, ref string) (commit string, err error) {
	if _, err := r.git(ctx, "", "init", "--quiet", "--bare", "--template="); err != nil {
		return "", err
	}
	fetch, revision := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"}, "FETCH_HEAD"
	_, err = r.git(ctx, "", append(fetch, "--depth=1", "--", address, cmp.Or(ref, "HEAD"))...)
	// A server cannot be asked for an abbreviated commit ID, so fetch the whole history.
	if err != nil && ref != "" && strings.Trim(ref, "0123456789abcdef") == "" {
		revision = ref
		_, err = r.git(ctx, "", append(fetch, "--", address, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")...)
	}
	if err != nil {
		return "", err
	}
	out, err := r.git(ctx, "", "rev-parse", "--verify", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("it has no commit %s: %w", ref, err)
	}
	return string(bytes.TrimSpace(out)), nil
}

// downloadTooLarge reports whether a failed fetch left a file at the size limit
// that [runGit] sets.
func (r repository) downloadTooLarge() bool {
	files, _ := os.ReadDir(filepath.Join(r.dir, "objects", "pack")) // it is missing if git could not start
	return slices.ContainsFunc(files, func(f fs.DirEntry) bool {
		info, err := f.Info()
		return err == nil && info.Size() >= limits.PackBytes
	})
}

func (r repository) list(ctx context.Context, below string) (entries []entry, err error) {
	out, err := r.git(ctx, "", "--literal-pathspecs", "ls-tree", "-r", "-z", "--long", r.commit, "--", below)
	for line := range strings.SplitSeq(string(out), "\x00") {
		head, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(head) // mode, type, object and size
		if len(fields) != 4 {
			continue
		}
		e := entry{path: name, mode: 0o644, object: fields[2]}
		e.size, _ = strconv.ParseInt(fields[3], 10, 64) // a submodule has none
		switch fields[0] {
		case "100755":
			e.mode = 0o755
		case "120000":
			e.mode = fs.ModeSymlink
		case "160000":
			e.mode = fs.ModeDir
		}
		entries = append(entries, e)
	}
	return entries, err
}

func (r repository) read(ctx context.Context, entries []entry) (contents [][]byte, err error) {
	var objects strings.Builder
	for _, e := range entries {
		objects.WriteString(e.object + "\n")
	}
	out, err := r.git(ctx, objects.String(), "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		_, out, _ = bytes.Cut(out, []byte("\n")) // the object's header
		if int64(len(out)) <= e.size {
			return nil, fmt.Errorf("git could not read %s", e.path)
		}
		contents, out = append(contents, out[:e.size:e.size]), out[e.size+1:]
	}
	return contents, nil
}

func (r repository) git(ctx context.Context, input string, args ...string) ([]byte, error) {
	// With unpackLimit=1 a download stays in one file, which the size limit then covers.
	options := []string{"--git-dir", r.dir, "-c", "core.hooksPath=/dev/null", "-c", "fetch.fsckObjects=true", "-c", "fetch.unpackLimit=1"}
	return runGit(ctx, input, append(options, args...)...)
}

func runGit(ctx context.Context, input string, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	// Git has no limit for a download, so the kernel limits the size of the files that it
	// writes, in blocks of 512 bytes. With XFSZ ignored, a write past the limit just fails.
	script := fmt.Sprintf(`trap '' XFSZ; ulimit -f %d; exec git "$@"`, limits.PackBytes/512)
	cmd := exec.Command("sh", append([]string{"-c", script, "sh"}, args...)...)
	// When mentask runs inside a git hook, these variables point to the user's own
	// repository.
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
	})
	cmd.Env = proc.SetEnv(env, "GIT_ALLOW_PROTOCOL="+strings.Join(gitSchemes, ":"), "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1")
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = "/", strings.NewReader(input), &stdout, &stderr
	exit, err := proc.Run(ctx, cmd)
	if err == nil && exit != (proc.Exit{}) {
		err = fmt.Errorf("git says: %s", bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.Bytes(), err
}

// checkGitSettings refuses a local repository whose own settings name a program to run.
// One that was unpacked from an archive can have such settings.
func checkGitSettings(ctx context.Context, dir string) error {
	file := filepath.Join(dir, ".git", "config")
	if isBareRepository(dir) {
		file = filepath.Join(dir, "config")
	}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil // it is not a repository
	}
	out, err := runGit(ctx, "", "config", "--file", file, "--includes", "--list")
	if err != nil {
		return err
	}
	runsProgram := regexp.MustCompile(`^(core\.(fsmonitor|hookspath|sshcommand|gitproxy|alternaterefscommand)|uploadpack\.packobjectshook|diff\.external|` +
		`(filter|diff|merge|remote)\..*\.(clean|smudge|process|textconv|command|driver|uploadpack))$`)
	for line := range strings.SplitSeq(string(out), "\n") {
		if key, value, _ := strings.Cut(line, "="); runsProgram.MatchString(key) && value != "true" && value != "false" {
			return fmt.Errorf("its git setting %s runs a program; install from a fresh clone, which has no such settings", key)
		}
	}
	return nil
}
