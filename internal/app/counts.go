package app

import (
	"errors"
	"slices"

	"github.com/mentask-go/mentask/internal/policy/mcpnames"
)

// ForgetCounts deletes the saved counts of some plugins, of their hooks, and of
// the tools of some MCP servers, in this workspace or everywhere.
func (w *Workspace) ForgetCounts(plugins, servers []string, everywhere bool) (err error) {
	if len(plugins)+len(servers) == 0 {
		return nil
	}
	saved := w.store
	if w.opts.NoSave {
		if saved, err = w.openStore(false); err != nil {
			return err
		}
		defer saved.Close()
	}
	for _, name := range plugins {
		// A plugin's hook is called "NAME (PATH)".
		err = errors.Join(err, saved.ForgetToolAndControls(name, hookCounter(name+" ("), everywhere))
	}
	// A server's prefix depends on the names of the others.
	all := slices.Clone(servers)
	for _, s := range w.config().Servers {
		all = append(all, s.Name)
	}
	prefixes := mcpnames.Prefixes(all)
	for _, name := range servers {
		err = errors.Join(err, saved.ForgetCounts("", prefixes[name], everywhere))
	}
	return err
}
