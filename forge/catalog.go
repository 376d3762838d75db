package forge

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/shelf"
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
	shelf  *shelf.Shelf
	global bool
	status string
	// hidden is set where a workspace plugin has the name of a global one.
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
	stale := f.local.Stale(name) || f.global.Stale(name) || f.trustStamp != shelf.StampOf(f.opts.Dirs.TrustFile())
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
			return fault.New(fault.Input, "the plugin %s has only hooks, and cannot be called", s.Name)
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

// reload brings the registry up to date with the disk and the approvals.
func (f *Forge) reload() { _ = f.change("", func() error { return nil }) }

// change runs edit on the shelves, then reloads. It reports what is different
// afterwards, except about the plugin called name, whose caller knows.
func (f *Forge) change(name string, edit func() error) error {
	f.mu.Lock()
	err := edit()
	old := f.slots
	f.slots = f.survey()
	news, differs := f.compare(old, name)
	if differs {
		f.register()
	}
	f.mu.Unlock()

	for _, e := range news {
		f.opts.Notify(e)
	}
	if differs && old != nil {
		f.opts.Changed()
	}
	return err
}

// survey lists the workspace's plugins, then the global ones. It never returns nil.
func (f *Forge) survey() []*slot {
	f.trustStamp = shelf.StampOf(f.opts.Dirs.TrustFile())
	slots, hides := []*slot{}, map[string]bool{}
	if entries := f.local.Scan(); len(entries)+len(f.slots) > 0 {
		trusted, approvals := f.opts.Trust.Trusted(), f.opts.Trust.Approvals(trustKind)
		for _, e := range entries {
			s := &slot{Entry: e, shelf: f.local}
			f.judge(s, trusted, approvals[e.Name])
			slots, hides[e.Name] = append(slots, s), trusted && s.status != disabled
		}
		for _, old := range f.slots {
			if _, present := hides[old.Name]; !present && trusted && !old.global && len(old.hooks()) > 0 {
				s := &slot{Entry: old.Entry, shelf: f.local, status: changed, gone: true}
				if s.guard = f.approvedHooks(s.Name, approvals[s.Name]); s.guard != nil {
					slots = append(slots, s)
				}
			}
		}
	}
	for _, e := range f.global.Scan() {
		s := &slot{Entry: e, shelf: f.global, global: true, hidden: hides[e.Name]}
		f.judge(s, true, e.Digest)
		slots = append(slots, s)
	}
	return slots
}

// judge sets the status of s, given the digest that is approved for its name.
func (f *Forge) judge(s *slot, trusted bool, approved string) {
	if trusted && approved != s.Digest && !s.shelf.Disabled(s.Name) {
		s.guard = f.approvedHooks(s.Name, approved)
	}
	switch {
	case s.shelf.Disabled(s.Name):
		s.status = disabled
	case s.Spec == nil:
		s.status = broken
	case !trusted:
		s.status = untrusted
	case approved == s.Digest:
		s.status = loaded
	// Whether the kernel really enforces this is asked when it is called.
	case s.Spec.Allow.ReadOnly() && len(s.Spec.Hooks) == 0 && s.guard == nil && runtime.GOOS == "linux":
		s.status, s.unapproved = loaded, true
	case approved != "":
		s.status = changed
	default:
		s.status = untrusted
	}
}

// approvedHooks returns the approved version of a plugin, if that has hooks.
func (f *Forge) approvedHooks(name, approved string) *plugin.Version {
	if approved == "" {
		return nil
	}
	content, _ := f.opts.Trust.Previous(trust.Item{Kind: trustKind, Name: name})
	if !strings.Contains(content, "Verdict") {
		return nil
	}
	v, err := f.load(plugin.FromContent(content), nil)
	if err != nil || v.ID != approved || len(v.Hooks) == 0 {
		return nil
	}
	return v
}

// compare hands checked versions on from the old slots, and describes what is new.
func (f *Forge) compare(old []*slot, quiet string) (news []event.Event, differs bool) {
	type key struct {
		name   string
		global bool
	}
	before := make(map[key]*slot, len(old))
	for _, s := range old {
		before[key{s.Name, s.global}] = s
	}
	var held []string
	for _, s := range f.slots {
		was := before[key{s.Name, s.global}]
		delete(before, key{s.Name, s.global})
		if s.ready = new(readyVersion); was != nil && was.Digest == s.Digest && was.Lone == s.Lone {
			s.ready = was.ready
			if was.status == s.status && was.gone == s.gone {
				differs = differs || was.hidden != s.hidden || was.unapproved != s.unapproved || (was.guard == nil) != (s.guard == nil)
				continue
			}
		}
		differs = true
		switch {
		case s.Name == quiet:
		case s.gone:
			news = append(news, notice("plugin", "the files of %s are gone, but its hooks stay in force until mentask exits or you run `mentask plugins remove %[1]s`", s.Name))
		case s.status == broken:
			news = append(news, notice("plugin", "%s is broken and was not loaded: %s", f.shownPath(s), s.Problem))
		case s.status == untrusted || s.status == changed:
			held = append(held, s.Name)
		case old != nil:
			news = append(news, notice("plugin", "%s is %s", s.Name, s.status))
		}
	}
	for _, s := range old {
		if before[key{s.Name, s.global}] != nil && s.Name != quiet {
			news = append(news, notice("plugin", "%s was removed", s.Name))
		}
	}
	if len(held) > 0 {
		news = append(news, notice("trust", "plugins held back until you approve them with `mentask trust`: %s", someOf(held)))
	}
	return news, differs || len(before) > 0 || old == nil
}

func someOf(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// register replaces all that plugins contribute. The user's own hooks come first.
func (f *Forge) register() {
	var all []tools.Tool
	var global, local []tools.Hook
	for _, s := range f.slots {
		if s.status == loaded && !s.hidden && s.Spec.IsTool() {
			all = append(all, f.tool(s))
		}
		// A workspace hides a global plugin's tool, but never its hooks.
		if s.global {
			global = append(global, f.hooks(s)...)
		} else {
			local = append(local, f.hooks(s)...)
		}
	}
	f.opts.Registry.Set("plugins", all, slices.Concat(global, local))
}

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
	case f.opts.Trust.Approved(item(v.Name, v.Text)):
		return nil
	}
	return fault.New(fault.Trust, "the plugin %s is held back: %s", s.Name, f.reason(&slot{Entry: s.Entry, status: untrusted}))
}

func item(name string, t plugin.Text) trust.Item {
	return trust.Item{Kind: trustKind, Name: name, Content: t.Content()}
}
