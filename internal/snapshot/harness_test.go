package snapshot

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// yard is a workspace with an agent's history.
type yard struct {
	testing.TB
	*History
	dirs    paths.Dirs
	notices []string
}

func newYard(t testing.TB, setup string) *yard {
	y := &yard{TB: t, dirs: paths.Under(paths.Real("/", t.TempDir()))}
	y.must(os.MkdirAll(y.dirs.Workspace, 0o755))
	y.sh(setup)
	y.restart()
	return y
}

// restart stands for a new process.
func (y *yard) restart() {
	y.History = New(Options{Dirs: y.dirs, Notify: func(text string) { y.notices = append(y.notices, text) }})
}

func (y *yard) must(err error) {
	y.Helper()
	if err != nil {
		y.Fatal(err)
	}
}

func (y *yard) sh(script string) string {
	y.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = y.dirs.Workspace
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + y.dirs.Home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		y.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// command and edit are calls of a turn: one that may change anything, and one that names its file.
func (y *yard) command(script string) {
	y.Helper()
	y.must(y.BeforeChange(y.Context(), nil, true))
	y.sh(script)
}

func (y *yard) edit(path, content string) {
	y.Helper()
	y.must(y.BeforeChange(y.Context(), []string{path}, false))
	path = filepath.Join(y.dirs.Workspace, path)
	y.must(os.MkdirAll(filepath.Dir(path), 0o755))
	y.must(os.WriteFile(path, []byte(content), 0o644))
}

func (y *yard) commandTurn(script string) {
	y.Helper()
	y.command(script)
	y.must(y.End())
}

func (y *yard) editTurn(path, content string) {
	y.Helper()
	y.edit(path, content)
	y.must(y.End())
}

// kill abandons the turn as a dead process would, at a time.
func (y *yard) kill(at time.Time) {
	journal := filepath.Join(y.turn.dir, journalFile)
	y.turn.close()
	y.must(os.Chtimes(journal, time.Time{}, at))
	y.restart()
}

func (y *yard) planned(plan *Plan, err error) *Plan {
	y.Helper()
	y.must(err)
	return plan
}

func (y *yard) apply(plan *Plan, how Resolution) string {
	y.Helper()
	out, err := plan.Apply(how)
	y.must(err)
	var lines []string
	for _, c := range out.Changes {
		lines = append(lines, c.Action+" "+c.Path)
	}
	for _, r := range out.Left {
		lines = append(lines, "left "+r.Path)
	}
	return strings.Join(lines, ", ")
}

// undo and redo expect no conflict.
func (y *yard) undo() string { y.Helper(); return y.clean(y.Undo()) }
func (y *yard) redo() string { y.Helper(); return y.clean(y.Redo()) }

func (y *yard) clean(plan *Plan, err error) string {
	y.Helper()
	if y.planned(plan, err); len(plan.Conflicts) > 0 {
		y.Fatalf("conflicts: %+v", plan.Conflicts)
	}
	return y.apply(plan, KeepMine)
}

func (y *yard) equal(got, want string) {
	y.Helper()
	if got != want {
		y.Errorf("got  %q\nwant %q", got, want)
	}
}

// picture describes every path of the workspace.
func (y *yard) picture() map[string]string {
	all := map[string]string{}
	y.must(filepath.Walk(y.dirs.Workspace, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, err := os.ReadFile(path)
			y.must(err)
			content = string(data)
		}
		all[y.dirs.Show(path)] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	}))
	return all
}

func (y *yard) looksLike(want map[string]string) {
	y.Helper()
	if got := y.picture(); !maps.Equal(got, want) {
		y.Fatalf("the workspace is\n%q\nwant\n%q", got, want)
	}
}
