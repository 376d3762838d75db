package main

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/tools/txtar"
)

// Each file is NAME.txtar, or NAME.COUNT.txtar for a family of COUNT tasks that
// run one after the other in one workspace, with $N counting from 1.
//
// Its comment is the prompt, and its files are all optional but solve.sh:
//
//	prompts.txt  in place of the comment, a line for each task of the family
//	ws/…         the workspace
//	setup.sh     makes more of it, and may write what is wanted into $WANT
//	solve.sh     the reference solution
//	want/…       what the workspace's files must hold, apart from space at the ends
//	check/…      Go tests that are copied in afterwards and must pass
//	check.sh     must succeed
//
//go:embed testdata/*.txtar
var archives embed.FS

type task struct {
	family string
	// n is the task's place in its family, which has size tasks.
	n, size int
	archive *txtar.Archive
}

// loadFamilies returns the tasks by family; a lone task is a family of one.
func loadFamilies() (families [][]task) {
	names, _ := fs.Glob(archives, "testdata/*.txtar")
	for _, name := range names {
		data, _ := archives.ReadFile(name)
		family, count, _ := strings.Cut(strings.TrimSuffix(path.Base(name), ".txtar"), ".")
		size, _ := strconv.Atoi(count)
		tasks := make([]task, max(size, 1))
		for i := range tasks {
			tasks[i] = task{family, i + 1, len(tasks), txtar.Parse(data)}
		}
		families = append(families, tasks)
	}
	return families
}

func (t task) name() string {
	if t.size == 1 {
		return t.family
	}
	return fmt.Sprintf("%s/%d", t.family, t.n)
}

func (t task) prompt() string {
	if reworded := t.file("prompts.txt"); reworded != nil {
		return strings.Split(string(reworded), "\n")[t.n-1]
	}
	return strings.ReplaceAll(strings.TrimSpace(string(t.archive.Comment)), "$N", strconv.Itoa(t.n))
}

// site is where a family runs: the workspace, and beside it what the agent must not see.
type site string

func (s site) workspace() string { return filepath.Join(string(s), "ws") }

func (t task) setUp(s site) error {
	if err := os.MkdirAll(s.workspace(), 0o777); err != nil {
		return err
	}
	if err := t.unpack("ws/", s.workspace()); err != nil {
		return err
	}
	return t.withWant(s.workspace(), func(string) error { return nil })
}

// withWant runs setup.sh in dir. The wanted files exist only while f runs, so
// that an agent cannot come across them.
func (t task) withWant(dir string, f func(want string) error) error {
	want, err := os.MkdirTemp("", "mentask-want-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(want)
	if err := t.script("setup.sh", dir, "WANT="+want); err != nil {
		return err
	}
	if err := t.unpack("want/", want); err != nil {
		return err
	}
	return f(want)
}

// check returns why the work in the workspace is not right.
func (t task) check(s site) error {
	scratch, err := os.MkdirTemp(string(s), "check-")
	if err != nil {
		return err
	}
	if err := t.withWant(scratch, func(want string) error { return compare(want, s.workspace()) }); err != nil {
		return err
	}
	if err := t.unpack("check/", s.workspace()); err != nil {
		return err
	}
	if tests := filepath.Join(s.workspace(), "check_test.go"); t.file("check/check_test.go") != nil {
		defer os.Remove(tests)
		if err := shell("go test .", s.workspace()); err != nil {
			return err
		}
	}
	return t.script("check.sh", s.workspace())
}

func compare(want, workspace string) error {
	entries, err := os.ReadDir(want)
	if err != nil {
		return err
	}
	for _, e := range entries {
		wanted, err := os.ReadFile(filepath.Join(want, e.Name()))
		if err != nil {
			return err
		}
		got, err := os.ReadFile(filepath.Join(workspace, e.Name()))
		if err != nil {
			return fmt.Errorf("%s is missing", e.Name())
		}
		if !bytes.Equal(bytes.TrimSpace(got), bytes.TrimSpace(wanted)) {
			return fmt.Errorf("%s is wrong", e.Name())
		}
	}
	return nil
}

func (t task) file(name string) []byte {
	for _, f := range t.archive.Files {
		if f.Name == name {
			return f.Data
		}
	}
	return nil
}

func (t task) unpack(prefix, dir string) error {
	for _, f := range t.archive.Files {
		name, ok := strings.CutPrefix(f.Name, prefix)
		if !ok {
			continue
		}
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(name, f.Data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (t task) script(name, dir string, env ...string) error {
	// replace is sed -i, which macOS and Linux spell differently.
	const prelude = `replace() { sed "s/$2/$3/g" "$1" >"$1.new" && mv "$1.new" "$1"; }` + "\n"
	return shell(prelude+string(t.file(name)), dir, append(env, "N="+strconv.Itoa(t.n))...)
}

func shell(script, dir string, env ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-ec", script)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, append(append(os.Environ(), "LC_ALL=C"), env...), time.Second
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %.300s", err, out)
	}
	return nil
}
