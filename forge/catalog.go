package forge

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/shelf"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// The values of Info.Status.
const (
	loaded    = "loaded"
	untrusted = "untrusted"
	changed   = "changed"
	broken    = "broken"
	disabled  = "disabled"
)

// trustKind is the kind of a plugin's [trust.Item].
const trustKind = "plugin"

// slot is a plugin on a shelf, and how it stands. Each reload makes new ones.
type slot struct {
	*shelf.Entry
	shelf *shelf.Shelf
	// store holds the approval that it was judged by. It is nil for a global one.
	store  *trust.Store
	global bool
	status string
	// hidden is set where a nearer plugin has the same name.
	hidden bool
	// unapproved is set for one that is loaded only because it can do no harm.
	unapproved bool
	// guard is the approved version whose hooks stay in force although the
	// files have changed, or are gone. Editing files must not lift a guard.
	guard *plugin.Version
	gone  bool

	// ready is shared with later slots of the same content.
	ready *readyVersion
}

// pluginKey identifies a plugin across reloads. A name alone does not, since
// several folders can each have a plugin of that name.
type pluginKey struct {
	name  string
	shelf *shelf.Shelf
}

func (s *slot) key() pluginKey { return pluginKey{s.Name, s.shelf} }

type readyVersion struct {
	sync.Mutex
	*plugin.Version
}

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
			return f.callable(s)
		}
	}
	return nil
}

func (f *Forge) reloadIfStale(name string) {
	f.mu.Lock()
	stale := slices.ContainsFunc(f.projects, func(p project) bool { return p.shelf.Stale(name) }) ||
		f.global.Stale(name) || f.trustStamp != textfile.StampOf(f.opts.Dirs.TrustFile())
	f.mu.Unlock()
	if stale {
		f.reload()
	}
}

// find returns the plugin that name stands for, or nil.
func (f *Forge) find(name string) *slot {
	f.mu.Lock()
	defer f.mu.Unlock()
	var found *slot
	for _, s := range f.slots {
		if s.Name == name && !s.hidden && !s.gone && (found == nil || s.status == loaded) {
			found = s
		}
	}
	return found
}

func (f *Forge) callable(s *slot) error {
	switch s.status {
	case broken:
		return fault.New(s.Stage, "the plugin %s is broken; mend %s: %s", s.Name, f.shownPath(s), s.Problem)
	case loaded:
		if !s.Spec.IsTool() {
			return fault.New(fault.Input, "the plugin %s has only hooks or seams, and cannot be called", s.Name)
		}
		return nil
	}
	return fault.New(fault.Trust, "the plugin %s is held back: %s", s.Name, f.reason(s))
}

// reason says why a plugin is not loaded, and what would load it.
func (f *Forge) reason(s *slot) string {
	switch {
	case s.status == loaded || s.status == broken:
		return s.Problem
	case s.status == disabled:
		return fmt.Sprintf("it is disabled; `mentask plugins enable %s` switches it on", s.Name)
	case s.status == changed:
		return "it has changed since it was approved; `mentask trust` shows the user the change"
	case f.opts.Trust.Trusted():
		return "it has not been approved; `mentask trust` shows it to the user"
	}
	return "this folder is not trusted; `mentask trust` shows the user what it would enable"
}

func (f *Forge) shownPath(s *slot) string { return f.opts.Dirs.Show(s.shelf.Path(s.Name, s.Lone)) }

// version returns the checked bytes of s. They are read once, and must be those
// whose digest was judged.
func (f *Forge) version(s *slot) (*plugin.Version, error) {
	s.ready.Lock()
	defer s.ready.Unlock()
	if s.ready.Version != nil {
		return s.ready.Version, nil
	}
	text, err := s.shelf.Read(s.Name, s.Lone)
	if err != nil || text.Digest() != s.Digest {
		f.reload()
		return nil, errors.Join(fault.New(fault.Trust, "the plugin %s changed just now, so it did not run; call it again", s.Name), err)
	}
	v, err := f.load(text, nil)
	if err != nil {
		return nil, err
	}
	// A history that cannot be written is no reason to refuse a call.
	_ = s.shelf.Keep(s.Name, text, s.status == loaded && !s.unapproved)
	s.ready.Version = v
	return v, nil
}

// allowed asks the approvals as they are now whether s may run.
func (f *Forge) allowed(s *slot, v *plugin.Version) error {
	switch {
	case s.global:
		return nil
	case s.unapproved && f.opts.Trust.Trusted() && f.unconfined(v.Allow) == nil:
		return nil
	case f.opts.Trust.Trusted() && s.store.Approved(item(v.Name, v.Text)):
		return nil
	}
	return fault.New(fault.Trust, "the plugin %s is held back: %s", s.Name, f.reason(&slot{Entry: s.Entry, status: untrusted}))
}

func item(name string, t plugin.Text) trust.Item {
	return trust.Item{Kind: trustKind, Name: name, Content: t.Content()}
}
