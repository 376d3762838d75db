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
func (f *Forge) reload() { _ = f.editAndReload("", func() error { return nil }) }

// editAndReload runs edit with the lock held, then reloads. It sends a notice for each
// plugin that changed, except for the one called name, which the caller reports.
func (f *Forge) editAndReload(name string, edit func() error) error {
	f.mu.Lock()
	err := edit()
	old := f.plugins
	f.plugins = f.scan()
	news, differs := f.reconcile(old, name)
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

// scan lists the projects' plugins, then the global ones. It never returns nil, so
// that a nil f.plugins means that nothing has been scanned yet.
func (f *Forge) scan() []*pluginState {
	f.trustStamp = textfile.StampOf(f.opts.Dirs.TrustFile())
	plugins, hides := []*pluginState{}, map[string]bool{}
	for _, p := range f.projects {
		plugins = append(plugins, f.scanProject(p, hides)...)
	}
	for _, e := range f.global.Scan() {
		s := &pluginState{Entry: e, dir: f.global, global: true, hidden: hides[e.Name]}
		f.setStatus(s, true, e.Digest)
		plugins = append(plugins, s)
	}
	return plugins
}

// setStatus sets the status of s, given the digest that is approved for its name.
func (f *Forge) setStatus(s *pluginState, trusted bool, approved string) {
	if trusted && approved != s.Digest && !s.dir.Disabled(s.Name) {
		s.hookVersion = f.approvedHooks(s.approvals, s.Name, approved)
	}
	switch {
	case s.dir.Disabled(s.Name):
		s.status = statusDisabled
	case s.Spec == nil:
		s.status = statusBroken
	case !trusted:
		s.status = statusUntrusted
	case approved == s.Digest:
		s.status = statusLoaded
	// Whether the kernel really confines the plugin is checked at each call.
	case s.Spec.Allow.ReadOnly() && len(s.Spec.Extensions()) == 0 && s.hookVersion == nil && runtime.GOOS == "linux":
		s.status, s.exempt = statusLoaded, true
	case approved != "":
		s.status = statusChanged
	default:
		s.status = statusUntrusted
	}
}

// approvedHooks returns the version of a plugin with the digest approved, from the
// copy in store. It returns nil unless that version has hooks.
func (f *Forge) approvedHooks(store *trust.Store, name, approved string) *plugin.Version {
	if approved == "" {
		return nil
	}
	content, _ := store.Previous(trust.Item{Kind: trustKind, Name: name})
	if !strings.Contains(content, "Verdict") { // every hook names this type, so this saves a type check
		return nil
	}
	v, err := f.load(plugin.FromContent(content), nil)
	if err != nil || v.ID != approved || len(v.Hooks) == 0 {
		return nil
	}
	return v
}

// reconcile compares f.plugins with old, and carries over the cache of each plugin
// whose content is the same. It returns notices of the changes, except for the plugin
// called quiet, and whether the registry needs an update.
func (f *Forge) reconcile(old []*pluginState, quiet string) (news []event.Event, differs bool) {
	before := make(map[pluginKey]*pluginState, len(old))
	for _, s := range old {
		before[s.key()] = s
	}
	var held []string
	for _, s := range f.plugins {
		was := before[s.key()]
		delete(before, s.key())
		if s.cache = new(versionCache); was != nil && was.Digest == s.Digest && was.SingleFile == s.SingleFile {
			s.cache = was.cache
			if was.status == s.status && was.deleted == s.deleted {
				differs = differs || was.hidden != s.hidden || was.exempt != s.exempt || (was.hookVersion == nil) != (s.hookVersion == nil)
				continue
			}
		}
		differs = true
		switch {
		case s.Name == quiet:
		case s.deleted:
			news = append(news, notice("plugin", "the files of %s are gone, but its hooks stay in force until mentask exits or you run `mentask plugins remove %[1]s`", s.Name))
		case s.status == statusBroken:
			news = append(news, notice("plugin", "%s is broken and was not loaded: %s", f.shownPath(s), s.Problem))
		case s.status == statusUntrusted || s.status == statusChanged:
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
		news = append(news, notice("trust", "plugins held back until you approve them with `mentask trust`: %s", abbreviateList(held)))
	}
	return news, differs || len(before) > 0 || old == nil
}

func abbreviateList(names []string) string {
	const shown = 8
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// register replaces the plugins' tools and hooks in the registry. Global hooks run
// first.
func (f *Forge) register() {
	var all []tools.Tool
	var global, local, seams []tools.Hook
	var hookFiles []string
	for _, s := range f.plugins {
		if s.status == statusLoaded && !s.hidden && s.Spec.IsTool() {
			all = append(all, f.toolOf(s))
		}
		seams = append(seams, f.seamHooks(s)...)
		// A nearer plugin hides a tool of its name, but never a hook.
		if s.global {
			global = append(global, f.hooksOf(s)...)
		} else if hooks := f.hooksOf(s); len(hooks) > 0 {
			local, hookFiles = append(local, hooks...), append(hookFiles, s.dir.Path(s.Name, s.SingleFile))
		}
	}
	f.hookFiles.Store(&hookFiles)
	f.opts.Registry.Set("plugins", all, slices.Concat(global, local, seams))
}
