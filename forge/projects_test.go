package forge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// inSubfolder makes the workspace a repository, and opens a second agent in a folder of it.
func (a *agent) inSubfolder() *agent {
	a.write(".git/HEAD", "ref: refs/heads/main\n")
	dirs := a.dirs
	dirs.Workspace = filepath.Join(dirs.Workspace, "sub")
	must(a, os.MkdirAll(dirs.Workspace, 0o755))
	sub := openAgent(a.TB, dirs, a.env)
	must(a, sub.store.Trust())
	return sub
}

func TestASubfolderHidesNoHookOfAFolderAbove(t *testing.T) {
	for name, namesake := range map[string]string{"tool": times("guard", 2), "hook": strings.Replace(guard, `"!"`, `"?"`, 1)} {
		t.Run(name, func(t *testing.T) {
			sub := guarded(newAgent(t)).inSubfolder()
			sub.isGuarded(true)
			sub.write(".mentask/plugins/guard.go", namesake)
			sub.approveAll()
			sub.isGuarded(true)
		})
	}
}

func TestAHookSeesTheCallsOfAnotherWithItsName(t *testing.T) {
	a := newAgent(t)
	a.write(filepath.Join(a.dirs.Config, "plugins", "echo.go"), source("echo", "", "", "return in.S, nil"))
	a.write(filepath.Join(a.dirs.Config, "plugins", "guard.go"), guard)
	a.write(".mentask/plugins/guard.go", `//mentask:allow tools
package guard
import ("context"; "fmt"; "mentask/host")
func Followup(ctx context.Context, e host.Event) (host.Verdict, error) {
	text, err := host.Call(ctx, "echo", map[string]string{"s": "a!"})
	return host.Verdict{Context: fmt.Sprint(text, err)}, nil
}
`)
	a.approveAll()
	a.contains(a.restart().seam("followup", ""), "too loud")
}

func TestASubfolderCannotRollBackAPluginOfAFolderAbove(t *testing.T) {
	a := newAgent(t)
	a.ok(a.forge("w", writer("w", "1"), `[{}]`))
	a.ok(a.forge("w", writer("w", "2"), `[{}]`))
	if _, err := a.inSubfolder().Rollback("w", 0); err == nil || !strings.Contains(err.Error(), "run the command there") {
		t.Errorf("got %v, want a refusal", err)
	}
	a.gives(a.call("w", "{}"), "2")
}

func TestRemovingAPluginWhoseFilesAreGoneDeletesItsStore(t *testing.T) {
	a := newAgent(t)
	a.ok(a.forge("keeper", source("keeper", "store", "mentask/host", `return 1, host.Put(ctx, "k", "v")`), `[{}]`))
	a.gives(a.call("keeper", "{}"), "1")
	file := a.dirs.PluginStoreFile(a.dirs.Project("plugins"), "keeper")
	_, err := os.Stat(file)
	must(t, err)
	must(t, os.RemoveAll(a.dirs.Project("plugins", "keeper")))
	must(t, a.Remove("keeper"))
	if _, err := os.Stat(file); err == nil {
		t.Error("the store is still there")
	}
}
