package app

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// pluginPath returns the source file of a plugin, or "". It costs less than
// the forge's List, which looks at every plugin.
func (w *Workspace) pluginPath(name string) string {
	var shelves []string
	for _, project := range slices.Backward(w.dirs.Projects()) {
		shelves = append(shelves, project.Project("plugins"))
	}
	for _, shelf := range append(shelves, filepath.Join(w.dirs.Config, "plugins")) {
		for _, path := range []string{filepath.Join(shelf, name, "tool.go"), filepath.Join(shelf, name+".go")} {
			if name != "" && textfile.StampOf(path).Exists() {
				return path
			}
		}
	}
	return ""
}

// pluginVersion identifies the source that a record is about.
func (w *Workspace) pluginVersion(name string) string {
	source, _ := textfile.ReadBytes(w.pluginPath(name)) // a plugin that cannot be read does not run
	sum := sha256.Sum256(source)
	return hex.EncodeToString(sum[:12])
}

func (w *Workspace) pluginSaved(name string) time.Time {
	info, err := os.Stat(w.pluginPath(name))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// recordRun adds a call to a plugin's record.
func (w *Workspace) recordRun(name string, failed bool) {
	r := store.Record{Version: w.pluginVersion(name), Runs: 1}
	if failed {
		r.Failures = 1
	}
	_ = w.store.AddRecord(name, r) // a failing store is reported when the step is saved
}

// recordForged starts the record of a plugin that has just passed its examples. It
// counts only those that check a result of the plugin's real work.
func (w *Workspace) recordForged(name string) {
	var examples []struct {
		Want, Tools json.RawMessage
		WantFiles   json.RawMessage `json:"want_files"`
	}
	path := filepath.Join(filepath.Dir(w.pluginPath(name)), "examples.json")
	if data, err := textfile.ReadBytes(path); err != nil || json.Unmarshal(data, &examples) != nil {
		return
	}
	r := store.Record{Version: w.pluginVersion(name)}
	for _, e := range examples {
		if (e.Want != nil || e.WantFiles != nil) && e.Tools == nil {
			r.Examples++
		}
	}
	_ = w.store.AddRecord(name, r) // a failing store is reported when the step is saved
}

// pluginRecord says how the present source of a plugin has done here, or returns "".
func (w *Workspace) pluginRecord(ctx context.Context, name string) string {
	r, _ := w.store.Record(ctx, name) // with none, nothing is claimed
	if r.Examples+r.Runs == 0 || r.Version != w.pluginVersion(name) {
		return ""
	}
	counted := func(n int, noun string) string {
		if n == 1 {
			return "1 " + noun
		}
		return fmt.Sprintf("%d %ss", n, noun)
	}
	var facts []string
	if r.Examples > 0 {
		facts = append(facts, counted(r.Examples, "example")+" passed")
	}
	if r.Runs > 0 {
		facts = append(facts, counted(r.Runs, "run"), counted(r.Failures, "failure"))
	}
	return strings.Join(facts, ", ") + "."
}
