package forge

import (
	"fmt"
	"slices"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/shelf"
)

// History describes the kept versions of a plugin, the oldest first. It works
// for a plugin that was removed too.
func (f *Forge) History(name string) ([]Info, error) {
	on, revisions, current, err := f.revisions(name)
	if err != nil {
		return nil, err
	}
	list := make([]Info, len(revisions))
	for n, r := range revisions {
		info := Info{Name: name, Scope: f.scope(on), Path: r.Path()}
		if current != nil && current.Digest == r.Digest {
			info = f.info(current)
		} else if v, err := f.loadKept(r); err == nil {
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

func (f *Forge) loadKept(r shelf.Revision) (*plugin.Version, error) {
	text, err := shelf.ReadFiles(r.Path(), nil)
	if err != nil {
		return nil, err
	}
	return f.load(text, nil)
}

// revisions adds the version in place, if there is one, to the history.
func (f *Forge) revisions(name string) (on *shelf.Shelf, list []shelf.Revision, current *slot, err error) {
	current, missing := f.named(name)
	if missing == nil {
		text, err := current.shelf.Read(name, current.Lone)
		if err == nil {
			err = current.shelf.Keep(name, text, current.global || f.opts.Trust.Approved(item(name, text)))
		}
		return current.shelf, current.shelf.History(name), current, err
	}
	if check.ValidName(name) != nil {
		return nil, nil, nil, missing
	}
	on = f.local
	_, local := f.local.Removed(name)
	if _, global := f.global.Removed(name); global > local || len(on.History(name)) == 0 {
		on = f.global
	}
	if list = on.History(name); len(list) == 0 {
		return nil, nil, nil, missing
	}
	return on, list, nil, nil
}

// Rollback puts a kept version back and returns its number. Version 0 means the
// one before that in place, or the one that was removed. A
// version that was approved once is approved again; any other is not. For the
// version in place, that is all that happens.
func (f *Forge) Rollback(name string, version int) (int, error) {
	on, list, current, err := f.revisions(name)
	if err == nil {
		err = f.ownedHere(current)
	}
	if err != nil {
		return 0, err
	}
	at := slices.IndexFunc(list, func(r shelf.Revision) bool { return r.Number == version })
	switch {
	case version != 0 && at < 0:
		return 0, fmt.Errorf("%s has no version %d; `mentask plugins history %[1]s` lists them", name, version)
	case version == 0 && current == nil:
		removed, _ := on.Removed(name)
		if at = slices.IndexFunc(list, func(r shelf.Revision) bool { return r.Digest == removed }); at < 0 {
			at = len(list) - 1
		}
	case version == 0:
		if at = slices.IndexFunc(list, func(r shelf.Revision) bool { return r.Digest == current.Digest }) - 1; at < 0 {
			return 0, fmt.Errorf("%s has no earlier version", name)
		}
	}
	text, err := shelf.ReadFiles(list[at].Path(), nil)
	if err == nil && text.Digest() != list[at].Digest {
		err = fmt.Errorf("version %d of %s is damaged: %s", list[at].Number, name, list[at].Path())
	}
	if err != nil {
		return 0, err
	}
	approve := list[at].Approved() && f.opts.Trust.Trusted()
	return list[at].Number, f.change(name, func() error {
		switch {
		case current == nil || current.Digest != list[at].Digest:
			return f.install(on, name, text, approve, nil)
		case approve && on == f.local:
			return f.opts.Trust.Approve(item(name, text))
		}
		return nil
	})
}
