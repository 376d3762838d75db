package forge

import (
	"cmp"
	_ "embed" // for the text of a new plugin
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/forge/internal/shelf"
	"github.com/mentask-go/mentask/trust"
)

// Info describes a plugin, or one version of it.
type Info struct {
	Name string `json:"name"`
	// Scope is "workspace" or "global".
	Scope string `json:"scope"`
	// Status is "loaded", "untrusted", "changed", "broken" or "disabled". Reason
	// says why it is not loaded.
	Status string `json:"status,omitempty"`
	Reason string `json:"reason,omitempty"`

	Description string `json:"description"`
	// Allow lists its capabilities, and Hooks the events that it answers and the
	// seams that it provides.
	Allow  []string        `json:"allow"`
	Hooks  []string        `json:"hooks,omitempty"`
	Schema json.RawMessage `json:"schema,omitempty"`
	// Path is that of the source file.
	Path string `json:"path"`

	// Version and Saved are set by [Forge.History]. There, only the version that
	// is in place has a Status.
	Version int       `json:"version,omitempty"`
	Saved   time.Time `json:"saved,omitzero"`

	// Timeout is the time limit that the plugin states, such as "10m0s", if it does.
	Timeout string `json:"timeout,omitempty"`
}

func (i *Info) describe(spec *check.Spec) {
	if i.Allow = []string{}; spec == nil {
		return
	}
	i.Description, i.Allow, i.Schema = spec.Description, append(i.Allow, spec.Allow...), json.RawMessage(spec.Schema)
	if spec.Timeout > 0 {
		i.Timeout = spec.Timeout.String()
	}
	for _, hook := range spec.Extensions() {
		i.Hooks = append(i.Hooks, strings.ToLower(hook))
	}
}

func (f *Forge) info(s *slot) Info {
	// The listing must not promise what a call would refuse.
	if s.unapproved && f.unconfined(s.Spec.Allow) != nil {
		s = &slot{Entry: s.Entry, shelf: s.shelf, status: untrusted}
		if f.opts.Trust.Approvals(trustKind)[s.Name] != "" {
			s.status = changed
		}
	}
	i := Info{Name: s.Name, Scope: f.scope(s.shelf), Status: s.status, Reason: f.reason(s), Path: s.shelf.Path(s.Name, s.Lone)}
	if s.guard != nil {
		i.Reason += "; the approved version's hooks stay in force"
	}
	i.describe(s.Spec)
	return i
}

func (f *Forge) scope(s *shelf.Shelf) string {
	if s == f.global {
		return "global"
	}
	return "workspace"
}

// visible returns the plugins as they are now, less the hidden global ones.
func (f *Forge) visible() []*slot {
	f.reload()
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.slots), func(s *slot) bool { return s.hidden || s.gone })
}

// List describes the plugins, by name. It leaves out a global plugin that one
// of the workspace hides.
func (f *Forge) List() []Info {
	list := []Info{}
	for _, s := range f.visible() {
		list = append(list, f.info(s))
	}
	slices.SortStableFunc(list, func(a, b Info) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

// Items returns what trusting the workspace would approve: each of its plugins
// that is neither broken nor disabled. [Forge.List] describes them.
func (f *Forge) Items() []trust.Item {
	var items []trust.Item
	for _, s := range f.visible() {
		if s.global || s.status == broken || s.status == disabled {
			continue
		}
		if text, err := s.shelf.Read(s.Name, s.Lone); err == nil && text.Digest() == s.Digest {
			items = append(items, item(s.Name, text))
		}
	}
	return items
}

// named returns the plugin that the user means, which is the workspace's if it has one.
func (f *Forge) named(name string) (*slot, error) {
	f.reload()
	f.mu.Lock()
	defer f.mu.Unlock()
	if i := slices.IndexFunc(f.slots, func(s *slot) bool { return s.Name == name && !s.gone }); i >= 0 {
		return f.slots[i], nil
	}
	return nil, fmt.Errorf("there is no plugin called %q; `mentask plugins list` shows them", name)
}

var errOvertaken = errors.New("another agent has just saved that plugin; try again")

// install saves a version and records it. If over is not nil, that must be the
// version in place, and an empty one stands for none. The caller holds f.mu.
func (f *Forge) install(on *shelf.Shelf, name string, t plugin.Text, approve bool, over *plugin.Text) error {
	unlock, err := on.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if now, _ := on.Current(name); over != nil && !now.Equal(*over) { // Save reports one that cannot be read
		return errOvertaken
	}
	if on == f.local {
		if err := f.keepApproved(name); err != nil {
			return err
		}
	}
	if err := on.Save(name, t); err != nil {
		return err
	}
	if approve && on == f.local {
		if err := f.opts.Trust.Approve(item(name, t)); err != nil {
			return err
		}
	}
	return on.Keep(name, t, approve)
}

//go:embed prompts/new_plugin.txt
var newPlugin string

// Create saves a small working plugin for a person to edit, and returns its path.
func (f *Forge) Create(name string, global bool) (string, error) {
	if err := errors.Join(check.ValidName(name), checkReserved(name)); err != nil {
		return "", err
	}
	on := f.local
	if global {
		on = f.global
	}
	source, examples, _ := strings.Cut(strings.ReplaceAll(newPlugin, "TOOL_NAME", name), "-- examples.json --\n")
	return on.Path(name, false), f.change(name, func() error {
		if _, err := on.Current(name); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("there is a plugin called %s already, in %s", name, f.opts.Dirs.Show(on.Dir()))
		}
		return f.install(on, name, plugin.Text{Source: []byte(source), Examples: []byte(examples)}, false, &plugin.Text{})
	})
}

// Enable switches a plugin on or off. Its files stay as they are.
func (f *Forge) Enable(name string, on bool) error {
	s, err := f.named(name)
	if err != nil {
		return err
	}
	return f.change(name, func() error { return s.shelf.Disable(name, !on) })
}

// Remove deletes a plugin, its approval and its store. [Forge.Rollback] can bring
// the plugin back.
func (f *Forge) Remove(name string) error {
	s, err := f.named(name)
	if err != nil && f.opts.Trust.Approvals(trustKind)[name] == "" {
		return err
	}
	if err := f.ownedHere(s); err != nil {
		return err
	}
	return f.change(name, func() error {
		from, remove := f.local, f.removeLocal
		if s != nil && s.global {
			from, remove = f.global, f.global.Remove
		}
		if err := remove(name); err != nil {
			return err
		}
		return os.RemoveAll(f.opts.Dirs.PluginStore(from.Dir(), name))
	})
}

// keepApproved notes that the version in place was approved, before it goes.
func (f *Forge) keepApproved(name string) error {
	if text, err := f.local.Current(name); err == nil && f.opts.Trust.Approved(item(name, text)) {
		return f.local.Keep(name, text, true)
	}
	return nil
}

func (f *Forge) removeLocal(name string) error {
	if err := f.keepApproved(name); err != nil {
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
	s, err := f.named(name)
	if err != nil {
		return err
	}
	if s.global {
		return fmt.Errorf("%s is global already", name)
	}
	if err := f.ownedHere(s); err != nil {
		return err
	}
	if s.status != loaded {
		return f.callable(s)
	}
	v, err := f.version(s)
	if err == nil {
		err = f.allowed(s, v)
	}
	if err != nil {
		return err
	}
	return f.change(name, func() error {
		if err := f.install(f.global, name, v.Text, true, nil); err != nil {
			return err
		}
		if err := f.moveStore(s, f.global); err != nil {
			return err
		}
		return f.removeLocal(name)
	})
}
