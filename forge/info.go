package forge

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/plugindir"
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

func (f *Forge) info(s *pluginState) Info {
	// A call would refuse an exempt plugin that the kernel cannot confine, so it is not listed as loaded.
	if s.exempt && f.unconfined(s.Spec.Allow) != nil {
		s = &pluginState{Entry: s.Entry, dir: s.dir, status: statusUntrusted}
		if f.opts.Trust.Approvals(trustKind)[s.Name] != "" {
			s.status = statusChanged
		}
	}
	i := Info{Name: s.Name, Scope: f.scope(s.dir), Status: string(s.status), Reason: f.whyNotLoaded(s), Path: s.dir.Path(s.Name, s.SingleFile)}
	if s.hookVersion != nil {
		i.Reason += "; the approved version's hooks stay in force"
	}
	i.describe(s.Spec)
	return i
}

func (f *Forge) scope(s *plugindir.Dir) string {
	if s == f.global {
		return "global"
	}
	return "workspace"
}

// visible reloads, and returns the plugins that are neither hidden nor deleted.
func (f *Forge) visible() []*pluginState {
	f.reload()
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.plugins), func(s *pluginState) bool { return s.hidden || s.deleted })
}

// List describes the plugins, by name. It leaves out a plugin that a nearer one of the
// same name hides.
func (f *Forge) List() []Info {
	list := []Info{}
	for _, s := range f.visible() {
		list = append(list, f.info(s))
	}
	slices.SortStableFunc(list, func(a, b Info) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

// Files returns the files that a plugin embeds, by their path in its folder.
func (f *Forge) Files(name string) (map[string][]byte, error) {
	s := f.find(name)
	if s == nil {
		return nil, nil
	}
	text, err := s.dir.Read(s.Name, s.SingleFile)
	return text.Files, err
}

// Items returns what trusting the workspace would approve: each of its plugins
// that is neither broken nor disabled. [Forge.List] describes them.
func (f *Forge) Items() []trust.Item {
	var items []trust.Item
	for _, s := range f.visible() {
		if s.global || s.status == statusBroken || s.status == statusDisabled {
			continue
		}
		if text, err := s.dir.Read(s.Name, s.SingleFile); err == nil && text.Digest() == s.Digest {
			items = append(items, trustItem(s.Name, text))
		}
	}
	return items
}
