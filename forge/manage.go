package forge

import (
	_ "embed" // for the text of a new plugin
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/plugindir"
	"github.com/mentask-go/mentask/trust"
)

// findNearest reloads, and returns the nearest plugin of that name, whatever its
// status.
func (f *Forge) findNearest(name string) (*pluginState, error) {
	f.reload()
	f.mu.Lock()
	defer f.mu.Unlock()
	if i := slices.IndexFunc(f.plugins, func(s *pluginState) bool { return s.Name == name && !s.deleted }); i >= 0 {
		return f.plugins[i], nil
	}
	return nil, errNoPlugin(name)
}

var errSavedMeanwhile = errors.New("another agent has just saved that plugin; try again")

// install saves a version and adds it to the history. If expected is not nil, the
// files on disk must still equal it; an empty one means that there are none. The
// caller holds f.mu.
func (f *Forge) install(dir *plugindir.Dir, name string, t plugin.Text, approve bool, expected *plugin.Text) error {
	unlock, err := dir.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if now, _ := dir.Current(name); expected != nil && !now.Equal(*expected) { // Save reports one that cannot be read
		return errSavedMeanwhile
	}
	if dir == f.local {
		if err := f.recordApproval(name); err != nil {
			return err
		}
	}
	if err := dir.Save(name, t); err != nil {
		return err
	}
	if approve && dir == f.local {
		if err := f.opts.Trust.Approve(trustItem(name, t)); err != nil {
			return err
		}
	}
	return dir.AddToHistory(name, t, approve)
}

//go:embed prompts/new_plugin.txt
var newPlugin string

// Create saves a small working plugin for a person to edit, and returns its path.
func (f *Forge) Create(name string, global bool) (string, error) {
	if err := errors.Join(check.ValidName(name), checkReserved(name)); err != nil {
		return "", err
	}
	dir := f.local
	if global {
		dir = f.global
	}
	source, examples, _ := strings.Cut(strings.ReplaceAll(newPlugin, "TOOL_NAME", name), "-- examples.json --\n")
	return dir.Path(name, false), f.editAndReload(name, func() error {
		if _, err := dir.Current(name); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("there is a plugin called %s already, in %s", name, f.opts.Dirs.Show(dir.Root()))
		}
		return f.install(dir, name, plugin.Text{Source: []byte(source), Examples: []byte(examples)}, false, &plugin.Text{})
	})
}

// Enable switches a plugin on or off. Its files stay as they are.
func (f *Forge) Enable(name string, on bool) error {
	s, err := f.findNearest(name)
	if err != nil {
		return err
	}
	return f.editAndReload(name, func() error { return s.dir.Disable(name, !on) })
}

// Remove deletes a plugin, its approval and its store. [Forge.Rollback] can bring
// the plugin back.
func (f *Forge) Remove(name string) error {
	s, err := f.findNearest(name)
	if err != nil && f.opts.Trust.Approvals(trustKind)[name] == "" {
		return err
	}
	if err := f.checkNotInherited(s); err != nil {
		return err
	}
	return f.editAndReload(name, func() error {
		from, remove := f.local, f.removeLocal
		if s != nil && s.global {
			from, remove = f.global, f.global.Remove
		}
		if err := remove(name); err != nil {
			return err
		}
		return os.RemoveAll(f.opts.Dirs.PluginStore(from.Root(), name))
	})
}

// recordApproval marks the current version as approved in the history, if it is,
// before it is replaced or removed.
func (f *Forge) recordApproval(name string) error {
	if text, err := f.local.Current(name); err == nil && f.opts.Trust.Approved(trustItem(name, text)) {
		return f.local.AddToHistory(name, text, true)
	}
	return nil
}

func (f *Forge) removeLocal(name string) error {
	if err := f.recordApproval(name); err != nil {
		return err
	}
	if err := f.local.Remove(name); err != nil {
		return err
	}
	return f.opts.Trust.Withdraw(trust.Item{Kind: trustKind, Name: name})
}

// Promote moves a workspace's plugin to the global folder, where it needs no
// approval. So it must be one that may run here now.
func (f *Forge) Promote(name string) error {
	s, err := f.findNearest(name)
	if err != nil {
		return err
	}
	if s.global {
		return fmt.Errorf("%s is global already", name)
	}
	if err := f.checkNotInherited(s); err != nil {
		return err
	}
	if s.status != statusLoaded {
		return f.checkCallable(s)
	}
	v, err := f.version(s)
	if err == nil {
		err = f.checkApproved(s, v)
	}
	if err != nil {
		return err
	}
	return f.editAndReload(name, func() error {
		if err := f.install(f.global, name, v.Text, true, nil); err != nil {
			return err
		}
		if err := f.moveStore(s, f.global); err != nil {
			return err
		}
		return f.removeLocal(name)
	})
}
