package forge

import (
	"fmt"
	"slices"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/plugindir"
)

// History describes the saved versions of a plugin, the oldest first. It works
// for a plugin that was removed too.
func (f *Forge) History(name string) ([]Info, error) {
	dir, revisions, current, err := f.revisions(name)
	if err != nil {
		return nil, err
	}
	list := make([]Info, len(revisions))
	for n, r := range revisions {
		info := Info{Name: name, Scope: f.scope(dir), Path: r.Path()}
		if current != nil && current.Digest == r.Digest {
			info = f.info(current)
		} else if v, err := f.loadRevision(r); err == nil {
			info.describe(v.Spec)
		} else {
			info.describe(nil)
			info.Reason = err.Error()
		}
		info.Version, info.Saved = r.Number, r.Saved()
		list[n] = info
	}
	return list, nil
}

func (f *Forge) loadRevision(r plugindir.Revision) (*plugin.Version, error) {
	text, err := plugindir.ReadFiles(r.Path(), nil)
	if err != nil {
		return nil, err
	}
	return f.load(text, nil)
}

// revisions returns a plugin's folder and its history, to which it first adds the
// current version. current is nil for a plugin that was removed.
func (f *Forge) revisions(name string) (dir *plugindir.Dir, list []plugindir.Revision, current *pluginState, err error) {
	current, missing := f.findNearest(name)
	if missing == nil {
		text, err := current.dir.Read(name, current.SingleFile)
		if err == nil {
			err = current.dir.AddToHistory(name, text, current.global || f.opts.Trust.Approved(trustItem(name, text)))
		}
		return current.dir, current.dir.History(name), current, err
	}
	if check.ValidName(name) != nil {
		return nil, nil, nil, missing
	}
	dir = f.local
	_, local := f.local.Removed(name)
	if _, global := f.global.Removed(name); global > local || len(dir.History(name)) == 0 {
		dir = f.global
	}
	if list = dir.History(name); len(list) == 0 {
		return nil, nil, nil, missing
	}
	return dir, list, nil, nil
}

// Rollback restores a version from the history and returns its number. Version 0 means
// the one before the current version, or the one that was removed. A version that was
// approved once is approved again; any other is not. Rolling back to the current
// version only restores its approval.
func (f *Forge) Rollback(name string, version int) (int, error) {
	dir, list, current, err := f.revisions(name)
	if err == nil {
		err = f.checkNotInherited(current)
	}
	if err != nil {
		return 0, err
	}
	at := slices.IndexFunc(list, func(r plugindir.Revision) bool { return r.Number == version })
	switch {
	case version != 0 && at < 0:
		return 0, fmt.Errorf("%s has no version %d; `mentask plugins history %[1]s` lists them", name, version)
	case version == 0 && current == nil:
		removed, _ := dir.Removed(name)
		if at = slices.IndexFunc(list, func(r plugindir.Revision) bool { return r.Digest == removed }); at < 0 {
			at = len(list) - 1
		}
	case version == 0:
		if at = slices.IndexFunc(list, func(r plugindir.Revision) bool { return r.Digest == current.Digest }) - 1; at < 0 {
			return 0, fmt.Errorf("%s has no earlier version", name)
		}
	}
	text, err := plugindir.ReadFiles(list[at].Path(), nil)
	if err == nil && text.Digest() != list[at].Digest {
		err = fmt.Errorf("version %d of %s is damaged: %s", list[at].Number, name, list[at].Path())
	}
	if err != nil {
		return 0, err
	}
	approve := list[at].Approved() && f.opts.Trust.Trusted()
	return list[at].Number, f.editAndReload(name, func() error {
		switch {
		case current == nil || current.Digest != list[at].Digest:
			return f.install(dir, name, text, approve, nil)
		case approve && dir == f.local:
			return f.opts.Trust.Approve(trustItem(name, text))
		}
		return nil
	})
}
