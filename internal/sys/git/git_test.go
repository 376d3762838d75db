package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// setUp runs a shell script in a new workspace.
func setUp(t *testing.T, script string) (paths.Dirs, func(string)) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dirs := paths.Under(paths.Real("/", t.TempDir()))
	sh := func(script string) {
		t.Helper()
		cmd := exec.Command("sh", "-ec", `mkdir -p work; cd work; git() { command git -c user.name=t -c user.email=t@example.com "$@"; }; `+script)
		cmd.Dir, cmd.Env = filepath.Dir(dirs.Workspace), []string{"HOME=" + dirs.Home, "PATH=" + os.Getenv("PATH")}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	sh(script)
	return dirs, sh
}

func TestUncommitted(t *testing.T) {
	const history = "echo 1 | tee same edited staged deleted; git add .; git commit -qm one; "
	const work = "echo 2 | tee edited staged 'new file'; git add staged; rm deleted"
	for name, script := range map[string]string{
		"ordinary":        "git init -q; " + history + "echo skipped >> .git/info/exclude; touch skipped; " + work,
		"sha256":          "git init -q --object-format=sha256; " + history + work,
		"worktree":        "git init -q ../main; cd ../main; " + history + "git worktree add -q ../work; cd ../work; " + work,
		"unborn":          "git init -q; touch deleted edited; git add edited; " + work,
		"unborn sha256":   "git init -q --object-format=sha256; touch deleted edited; git add edited; " + work,
		"packed":          "git init -q; " + history + "git pack-refs --all; " + work,
		"detached":        "git init -q; " + history + "git checkout -q --detach; " + work,
		"symbolic branch": "git init -q -b main; " + history + "git symbolic-ref refs/heads/alias refs/heads/main; git symbolic-ref HEAD refs/heads/alias; " + work,
	} {
		dirs, _ := setUp(t, script)
		in := func(name string) string { return filepath.Join(dirs.Workspace, name) }
		got, err := Uncommitted(t.Context(), dirs, Root(in("sub/missing")))
		if want := []Change{{in("edited"), false}, {in("staged"), false}, {in("new file"), true}}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
		}
		head, _ := exec.Command("git", "-C", dirs.Workspace, "rev-parse", "--verify", "--quiet", "HEAD").Output() // it fails before the first commit
		if got, want := Commit(t.Context(), dirs, dirs.Workspace), strings.TrimSpace(string(head)); got != want {
			t.Errorf("%s: the commit is %q, want %q", name, got, want)
		}
	}
}

func TestRepositorySettingsAreIgnored(t *testing.T) {
	dirs, sh := setUp(t, `git init -q; echo 1 > a; echo '* filter=f diff=d' > .gitattributes; git add .; git commit -qm one; echo 2 > a
		git config core.fsmonitor 'touch ../ran-monitor; false'
		git config filter.f.clean 'touch ../ran-filter; cat'
		git config diff.d.textconv 'touch ../ran-textconv; cat'`)
	ran := func() []string {
		marks, _ := filepath.Glob(filepath.Join(dirs.Workspace, "../ran-*"))
		return marks
	}
	changes, err := Uncommitted(t.Context(), dirs, dirs.Workspace)
	if err != nil || len(changes) != 1 {
		t.Errorf("changes = %v, %v", changes, err)
	}
	if diff, err := Output(t.Context(), dirs, dirs.Workspace, "diff", "HEAD"); err != nil || !strings.Contains(string(diff), "-1\n+2") {
		t.Errorf("diff = %s, %v", diff, err)
	}
	if len(ran()) > 0 {
		t.Errorf("the repository's programs ran: %v", ran())
	}
	if sh("git status; git diff HEAD"); len(ran()) != 3 {
		t.Errorf("plain git ran only %v, so the fixture proves too little", ran())
	}
}

func TestPointerFilesAreReadAsBytes(t *testing.T) {
	names := []string{"plain", "ends in a space "}
	if runtime.GOOS == "linux" {
		names = append(names, "caf\xe9")
	}
	for _, name := range names {
		dirs, _ := setUp(t, "git init -q --separate-git-dir '../"+name+"'; git commit -qm one --allow-empty; git worktree add -q ../linked")
		want := filepath.Join(dirs.Workspace, "..", name)
		if got := Dir(dirs.Workspace); got != want {
			t.Errorf("Dir = %q, want %q", got, want)
		}
		if own, common := Dirs(filepath.Join(dirs.Workspace, "../linked")); own != want+"/worktrees/linked" || common != want {
			t.Errorf("Dirs = %q, %q; want them in %q", own, common, want)
		}
	}
}

func TestOnlyAHashInABranchIsACommit(t *testing.T) {
	for _, script := range []string{
		"printf %040d 7 >../token; echo 'ref: ../../token' >.git/HEAD",
		"printf %040d 7 >../token; echo 'ref: refs/heads/../../../../token' >.git/HEAD",
		"echo 1234abc >.git/refs/heads/main",
	} {
		dirs, _ := setUp(t, "git init -q -b main; "+script)
		if got := Commit(t.Context(), dirs, dirs.Workspace); got != "" {
			t.Errorf("%s: the commit is %q", script, got)
		}
	}
}

func TestAnEmptyPointerFileNamesNoFolder(t *testing.T) {
	dirs, _ := setUp(t, "echo 'gitdir: ' >.git")
	if got := LinkedDir(filepath.Join(dirs.Workspace, ".git")); got != "" {
		t.Errorf("got %q", got)
	}
}
