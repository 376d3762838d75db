package forge_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// openStored opens a folder of testdata/stored. It holds a workspace's plugins and
// the data folder, as the mentask binary wrote them for /tmp/example/project.
func openStored(t *testing.T, name string, withStores ...string) *agent {
	dirs := paths.Under(paths.Real("/", t.TempDir()))
	plugins := dirs.Project("plugins")
	must(t, os.CopyFS(plugins, os.DirFS(filepath.Join("testdata/stored", name, "plugins"))))
	must(t, os.CopyFS(dirs.Data, os.DirFS(filepath.Join("testdata/stored", name, "data"))))

	// The data is filed under the workspace's path, so it has to move with the workspace.
	old := dirs
	old.Workspace = "/tmp/example/project"
	must(t, os.Rename(old.PluginState(old.Project("plugins")), dirs.PluginState(plugins)))
	for _, plugin := range withStores {
		to := dirs.PluginStoreFile(plugins, plugin)
		must(t, os.MkdirAll(filepath.Dir(to), 0o700))
		must(t, os.Rename(old.PluginStoreFile(old.Project("plugins"), plugin), to))
	}
	approvals, err := os.ReadFile(dirs.TrustFile())
	must(t, err)
	must(t, os.WriteFile(dirs.TrustFile(), []byte(strings.ReplaceAll(string(approvals), old.Workspace, dirs.Workspace)), 0o600))
	return openAgent(t, dirs, map[string]string{})
}

func TestPluginsOfTheFirstReleaseOpenWhole(t *testing.T) {
	a := openStored(t, "first-release")
	a.statuses("edited workspace loaded", "off workspace disabled", "single workspace loaded")
	a.gives(a.call("single", "{}"), "4")
	a.returns(a.Test(context.Background(), "edited", runOptions("", ""))[0], "2")
	if history, err := a.History("edited"); err != nil || len(history) != 2 || history[1].Status != "loaded" {
		t.Errorf("history is %+v, %v", history, err)
	}
	// Each needs its old approval to run.
	for name, want := range map[string]string{"edited": "1", "removed": "3"} {
		_, err := a.Rollback(name, 0)
		must(t, err)
		a.gives(a.call(name, "{}"), want)
	}
	must(t, a.Enable("off", true))
	a.gives(a.call("off", "{}"), "5")
}

func TestStoredFilesAndValuesOpenWhole(t *testing.T) {
	a := openStored(t, "files-and-store", "greeter")
	a.gives(a.call("greeter", "{}"), "howdy after howdy")
	_, err := a.Rollback("greeter", 0)
	must(t, err)
	a.gives(a.call("greeter", "{}"), "hello after howdy")
}
