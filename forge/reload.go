package forge

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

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

// survey lists the projects' plugins, then the global ones. It never returns nil.
func (f *Forge) survey() []*slot {
	f.trustStamp = textfile.StampOf(f.opts.Dirs.TrustFile())
	slots, hides := []*slot{}, map[string]bool{}
	for _, p := range f.projects {
		slots = append(slots, f.surveyProject(p, hides)...)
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
		s.guard = f.approvedHooksIn(s.store, s.Name, approved)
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
	case s.Spec.Allow.ReadOnly() && len(s.Spec.Extensions()) == 0 && s.guard == nil && runtime.GOOS == "linux":
		s.status, s.unapproved = loaded, true
	case approved != "":
		s.status = changed
	default:
		s.status = untrusted
	}
}

// approvedHooks returns the approved version of a plugin, if that has hooks.
func (f *Forge) approvedHooks(name, approved string) *plugin.Version {
	return f.approvedHooksIn(f.opts.Trust, name, approved)
}

func (f *Forge) approvedHooksIn(store *trust.Store, name, approved string) *plugin.Version {
	if approved == "" {
		return nil
	}
	content, _ := store.Previous(trust.Item{Kind: trustKind, Name: name})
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
	before := make(map[pluginKey]*slot, len(old))
	for _, s := range old {
		before[s.key()] = s
	}
	var held []string
	for _, s := range f.slots {
		was := before[s.key()]
		delete(before, s.key())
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
		if before[s.key()] != nil && s.Name != quiet {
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
	var global, local, seams []tools.Hook
	var hookFiles []string
	for _, s := range f.slots {
		if s.status == loaded && !s.hidden && s.Spec.IsTool() {
			all = append(all, f.tool(s))
		}
		seams = append(seams, f.seamHooks(s)...)
		// A workspace hides a global plugin's tool, but never its hooks.
		if s.global {
			global = append(global, f.hooks(s)...)
		} else if hooks := f.hooks(s); len(hooks) > 0 {
			local, hookFiles = append(local, hooks...), append(hookFiles, s.shelf.Path(s.Name, s.Lone))
		}
	}
	f.hookFiles.Store(&hookFiles)
	f.opts.Registry.Set("plugins", all, slices.Concat(global, local, seams))
}
