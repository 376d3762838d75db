package walk

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func plant(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func list(t *testing.T, root string) string {
	t.Helper()
	files, err := Files(t.Context(), root, 10_000)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(files, " ")
}

func TestRandomRulesAgreeWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	root := t.TempDir()
	git := func(args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = root, []string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	git("init", "-q")
	for _, dir := range []string{"", "a/", "b/", "a/a/", "a/b/", "a/b/a/"} {
		plant(t, root, map[string]string{dir + "x.o": "", dir + "y": "", dir + "#z": "", dir + "{p,q}": "", dir + "!n": "", dir + "s ": ""})
	}
	patterns := []string{
		"a", "a/", "/a", "b/", "y", "y/", "/y", "y  ", "*.o", "/*.o", "x.?", "[xy]*", "[!x]", "*", "*/", "a/*", "a/**", "a/**/", "**/b", "**/b/y", "a/**/y", "a/b",
		"*/y", "**", "#z", `\#z`, `\!n`, "{p,q}", "{x.o,y}", `s\ `, "", "/", "[", "**.o", "[[:alpha:]]", "a/**/*.o",
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 150 {
		rules := map[string]string{}
		for _, name := range []string{".gitignore", "a/.gitignore", ".git/info/exclude"} {
			rules[name] = ""
			for range random.IntN(4) {
				rules[name] += []string{"", "", "!"}[random.IntN(3)] + patterns[random.IntN(len(patterns))] + "\n"
			}
		}
		plant(t, root, rules)
		want := strings.FieldsFunc(git("ls-files", "-z", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
		slices.Sort(want)
		if got := list(t, root); got != strings.Join(want, " ") {
			t.Fatalf("rules %q\ngot  %s\nwant %s", rules, got, strings.Join(want, " "))
		}
	}
}

func TestRulesFromAboveAndBelow(t *testing.T) {
	root := t.TempDir()
	plant(t, root, map[string]string{
		".git/HEAD": "", ".gitignore": "\uFEFF*.log\r\n/src/gen\r\nout/\r\n",
		"src/a.go": "", "src/a.log": "", "src/gen/b.go": "", "out/run.log": "",
		"src/other/.git": "gitdir: elsewhere", "src/other/kept.log": "",
	})
	if got := list(t, root+"/src"); got != "a.go other/kept.log" {
		t.Errorf("in a subfolder: %s", got)
	}
	if got := list(t, root+"/out"); got != "run.log" {
		t.Errorf("in an ignored folder: %s", got)
	}
}

func TestLinksAndPipesLeadNowhere(t *testing.T) {
	root := t.TempDir()
	plant(t, root, map[string]string{"in/f": "", "out/g": ""})
	if err := errors.Join(os.Symlink("../out", root+"/in/link"), syscall.Mkfifo(root+"/in/.gitignore", 0o600)); err != nil {
		t.Fatal(err)
	}
	if got := list(t, root+"/in"); got != ".gitignore f link" {
		t.Error(got)
	}
}

func TestLimitAndCancellation(t *testing.T) {
	root := t.TempDir()
	for i := range 2050 {
		plant(t, root, map[string]string{fmt.Sprint(i): ""})
	}
	for limit, want := range map[int]int{10: 10, 5000: 2050} {
		if files, err := Files(t.Context(), root, limit); err != nil || len(files) != want {
			t.Errorf("limit %d: %d files, %v", limit, len(files), err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Files(ctx, root, 10); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
