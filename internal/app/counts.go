package app

import "errors"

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
	for _, name := range servers {
		err = errors.Join(err, saved.ForgetCounts("", "mcp__"+name+"__", everywhere))
	}
	return err
}
