package forge

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/plugindir"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// status is the value of Info.Status.
type status string

const (
	statusLoaded    status = "loaded"
	statusUntrusted status = "untrusted"
	statusChanged   status = "changed"
	statusBroken    status = "broken"
	statusDisabled  status = "disabled"
)

// trustKind is the kind of a plugin's [trust.Item].
const trustKind = "plugin"

// pluginState is a plugin on disk, and whether it may run. Each reload makes new ones.
type pluginState struct {
	*plugindir.Entry
	dir *plugindir.Dir
	// approvals is where its approval was looked up. It is nil for a global plugin.
	approvals *trust.Store
	global    bool
	status    status
	// hidden is set where a nearer plugin has the same name.
	hidden bool
	// exempt is set for a plugin that is loaded with no approval, because it can only
	// compute and read.
	exempt bool
	// hookVersion is the approved version, if that has hooks and the files have changed or
	// been deleted since. Its hooks stay in force, so that editing a file cannot switch
	// them off.
	hookVersion *plugin.Version
	// deleted is set if only hookVersion is left of the plugin.
	deleted bool

	// cache is passed on by a reload for as long as the content stays the same.
	cache *versionCache
}

// pluginKey identifies a plugin across reloads. A name alone does not, since
// several folders can each have a plugin of that name.
type pluginKey struct {
	name string
	dir  *plugindir.Dir
}

func (s *pluginState) key() pluginKey { return pluginKey{s.Name, s.dir} }

type versionCache struct {
	sync.Mutex
	*plugin.Version
}

// checkReserved refuses the names of the first release's core tools. Later tools are
// not listed, since a plugin may already have such a name.
func checkReserved(name string) error {
	switch name {
	case "read_file", "write_file", "edit_file", "list_dir", "glob_find", "grep_search", "run_shell_command", "job",
		"forge_plugin", "run_go", "find_tools", "call_tool", "plan", "ask_user", "memory", "skill", "web_fetch", "delegate":
		return fault.New(fault.Check, "%s is a core tool, which no plugin can replace; choose another name", name)
	}
	return nil
}

// refresh runs before each tool call, so that a call never depends on how soon a
// watcher noticed a change. Its error says why a plugin cannot be called.
func (f *Forge) refresh(name string) error {
	switch tool, registered := f.opts.Registry.Lookup(name); {
	case name == "find_tools":
		f.reload()
	case registered && tool.Layer != tools.Forged:
		f.reloadIfStale("")
	default:
		f.reloadIfStale(name)
		if s := f.find(name); s != nil {
			return f.checkCallable(s)
		}
	}
	return nil
}

func (f *Forge) reloadIfStale(name string) {
	f.mu.Lock()
	stale := slices.ContainsFunc(f.projects, func(p project) bool { return p.dir.Stale(name) }) ||
		f.global.Stale(name) || f.trustStamp != textfile.StampOf(f.opts.Dirs.TrustFile())
	f.mu.Unlock()
	if stale {
		f.reload()
	}
}

// find returns the plugin that name stands for, or nil.
func (f *Forge) find(name string) *pluginState {
	f.mu.Lock()
	defer f.mu.Unlock()
	var found *pluginState
	for _, s := range f.plugins {
		if s.Name == name && !s.hidden && !s.deleted && (found == nil || s.status == statusLoaded) {
			found = s
		}
	}
	return found
}

// checkCallable returns why s cannot be called as a tool, or nil.
func (f *Forge) checkCallable(s *pluginState) error {
	switch s.status {
	case statusBroken:
		return fault.New(s.Stage, "the plugin %s is broken; mend %s: %s", s.Name, f.shownPath(s), s.Problem)
	case statusLoaded:
		if !s.Spec.IsTool() {
			return fault.New(fault.Input, "the plugin %s has only hooks or seams, and cannot be called", s.Name)
		}
		return nil
	}
	return fault.New(fault.Trust, "the plugin %s is held back: %s", s.Name, f.whyNotLoaded(s))
}

// whyNotLoaded says why a plugin is not loaded, and what would load it.
func (f *Forge) whyNotLoaded(s *pluginState) string {
	switch {
	case s.status == statusLoaded || s.status == statusBroken:
		return s.Problem
	case s.status == statusDisabled:
		return fmt.Sprintf("it is disabled; `mentask plugins enable %s` switches it on", s.Name)
	case s.status == statusChanged:
		return "it has changed since it was approved; `mentask trust` shows the user the change"
	case f.opts.Trust.Trusted():
		return "it has not been approved; `mentask trust` shows it to the user"
	}
	return "this folder is not trusted; `mentask trust` shows the user what it would enable"
}

func (f *Forge) shownPath(s *pluginState) string {
	return f.opts.Dirs.Show(s.dir.Path(s.Name, s.SingleFile))
}

// version reads and checks the files of s, once. It fails if they no longer have the
// digest that the status of s was decided on.
func (f *Forge) version(s *pluginState) (*plugin.Version, error) {
	s.cache.Lock()
	defer s.cache.Unlock()
	if s.cache.Version != nil {
		return s.cache.Version, nil
	}
	text, err := s.dir.Read(s.Name, s.SingleFile)
	if err != nil || text.Digest() != s.Digest {
		f.reload()
		return nil, errors.Join(fault.New(fault.Trust, "the plugin %s changed just now, so it did not run; call it again", s.Name), err)
	}
	v, err := f.load(text, nil)
	if err != nil {
		return nil, err
	}
	// A history that cannot be written is no reason to refuse a call.
	_ = s.dir.AddToHistory(s.Name, text, s.status == statusLoaded && !s.exempt)
	s.cache.Version = v
	return v, nil
}

// checkApproved refuses s unless the current approvals let it run. They may have
// changed since the last reload.
func (f *Forge) checkApproved(s *pluginState, v *plugin.Version) error {
	switch {
	case s.global:
		return nil
	case s.exempt && f.opts.Trust.Trusted() && f.unconfined(v.Allow) == nil:
		return nil
	case f.opts.Trust.Trusted() && s.approvals.Approved(trustItem(v.Name, v.Text)):
		return nil
	}
	return f.checkCallable(&pluginState{Entry: s.Entry, status: statusUntrusted})
}

func errNoPlugin(name string) error {
	return fmt.Errorf("there is no plugin called %q; `mentask plugins list` shows them", name)
}

func trustItem(name string, t plugin.Text) trust.Item {
	return trust.Item{Kind: trustKind, Name: name, Content: t.Content()}
}
