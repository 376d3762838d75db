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

// start begins a call, and returns what ends it.
func (y *yard) start(call Call) (end func()) {
	y.Helper()
	end, err := y.Start(y.Context(), call)
	y.must(err)
	return end
}

// command and edit are calls of a turn: one that may change anything, and one that names its file.
func (y *yard) command(script string, endangered ...string) {
	y.Helper()
	for i, path := range endangered {
		endangered[i] = y.path(path)
	}
	defer y.start(Call{Anywhere: true, Endangered: endangered})()
	y.sh(script)
}

func (y *yard) edit(path, content string) {
	y.Helper()
	defer y.start(Call{Writes: []string{path}})()
	y.write(path, content)
}

func (y *yard) path(name string) string { return filepath.Join(y.dirs.Workspace, name) }

func (y *yard) write(path, content string) {
	y.Helper()
	y.must(os.MkdirAll(filepath.Dir(y.path(path)), 0o755))
	y.must(os.WriteFile(y.path(path), []byte(content), 0o644))
}

// session returns another session in the same workspace, with a turn begun.
func (y *yard) session(conversation string) *yard {
	other := &yard{TB: y.TB, dirs: y.dirs}
	other.restart()
	other.bounds = y.bounds
	other.Begin(Label{Conversation: conversation, Started: time.Now()})
	return other
}

// age lets the file system's clock move on, so that what was changed so far is
// clearly older than what follows.
func age() { time.Sleep(30 * time.Millisecond) }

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

// kill abandons the turn as a dead process would, just after a heartbeat.
func (y *yard) kill() {
	y.mu.Lock()
	if t := y.turn; t != nil {
		if !t.scope.idle() {
			t.beat()
		}
		t.close()
	}
	y.mu.Unlock()
	bounds := y.bounds
	y.restart()
	y.bounds = bounds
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
func (y *yard) undo() string { y.Helper(); return y.clean(y.Undo("")) }
func (y *yard) redo() string { y.Helper(); return y.clean(y.Redo("")) }

func (y *yard) clean(plan *Plan, err error) string {
	y.Helper()
	if y.planned(plan, err); len(plan.Conflicts) > 0 {
		y.Fatalf("conflicts: %+v", plan.Conflicts)
	}
	return y.apply(plan, KeepMine)
}

// asks returns the plan to undo the last turn, whose conflicts must be about these paths.
func (y *yard) asks(conversation, paths string) *Plan {
	y.Helper()
	plan := y.planned(y.Undo(conversation))
	var got []string
	for _, c := range plan.Conflicts {
		got = append(got, c.Path)
	}
	y.equal(strings.Join(got, " "), paths)
	return plan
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
