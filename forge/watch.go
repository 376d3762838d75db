package forge

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Watch reloads plugins as their files and approvals change, until Close. A call
// sees the current files with or without it; watching is what keeps the list of
// tools current between calls, and so suits a program that runs for long.
func (f *Forge) Watch() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stopWatching != nil {
		return nil
	}
	w, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch the plugin folders: %w", err)
	}
	done := make(chan struct{})
	f.stopWatching = func() {
		w.Close()
		<-done
	}
	go func() {
		defer close(done)
		f.watch(w)
	}()
	return nil
}

func (f *Forge) watch(w *fsnotify.Watcher) {
	targets := []string{f.global.Root(), f.global.DisabledDir(), f.opts.Dirs.TrustFile()}
	for _, p := range f.projects {
		targets = append(targets, p.dir.Root(), p.dir.DisabledDir())
	}
	settled := time.After(0)
	for {
		select {
		case <-settled:
			// The watches are added before the reload, so that no change is missed.
			settled = nil
			addWatches(w, targets)
			f.reload()
			continue
		case e, open := <-w.Events:
			if !open {
				return
			}
			if !slices.ContainsFunc(targets, func(t string) bool { return paths.Within(t, e.Name) || paths.Within(e.Name, t) }) {
				continue
			}
		case _, open := <-w.Errors:
			// Events were lost, so look at everything.
			if !open {
				return
			}
		}
		if settled == nil {
			settled = time.After(limits.PluginSettle)
		}
	}
}

// addWatches watches folders and not files, because editors save by renaming a new
// file over the old. For a target that is missing it watches the nearest folder above.
// A plugin that cannot be watched, past the system's limit, is still reloaded at its
// next call.
func addWatches(w *fsnotify.Watcher, targets []string) {
	for _, target := range targets {
		above := filepath.Dir(target)
		for w.Add(above) != nil && above != "/" {
			above = filepath.Dir(above)
		}
		entries, err := os.ReadDir(target)
		if err != nil {
			continue
		}
		_ = w.Add(target)
		for _, e := range entries {
			if !e.Type().IsRegular() {
				_ = w.Add(filepath.Join(target, e.Name()))
			}
		}
	}
}
