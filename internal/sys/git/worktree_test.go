package git

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

func TestACheckoutEndsWithAKilledAgent(t *testing.T) {
	if base := os.Getenv("AGENT_BASE"); base != "" {
		dirs := paths.Under(base)
		t.Fatal(OpenWorktree(t.Context(), dirs, dirs.Workspace, "topic", true))
	}
	dirs, _ := setUp(t, `git init -q; echo 'a filter=slow' >.gitattributes; echo 1 >a; git add .; git commit -qm one
		mkfifo pipe; git config filter.slow.smudge "exec 3>'$PWD/pipe'; sleep 10; echo survived >&3"`)
	agent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	agent.Env = append(os.Environ(), "AGENT_BASE="+filepath.Dir(dirs.Workspace))
	if err := agent.Start(); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.Open(filepath.Join(dirs.Workspace, "pipe")) // returns once the filter runs
	_, _ = agent.Process.Kill(), agent.Wait()                   // it ends by the kill
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	if out, err := io.ReadAll(pipe); len(out) > 0 || err != nil {
		t.Errorf("the filter wrote %q, %v", out, err)
	}
}
