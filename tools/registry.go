package tools

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/mentask-go/mentask/trust"
)

// Options configure a [Registry].
type Options struct {
	Workspace string
	// Gate judges every call; its error is the refusal. Without one, every call
	// is refused.
	Gate func(context.Context, trust.Request) (trust.Grant, error)
	// BeforeChange runs before an allowed call that may change files. Its error
	// stops the call. Otherwise after, if not nil, runs when the tool and its
	// toolresult hooks have returned.
	BeforeChange func(context.Context, trust.Request) (after func(), err error)
	// Scrub removes secret values from text.
	Scrub func(string) string
	// BeforeHook, if set, is told of each hook that is about to run.
	BeforeHook func(Hook)
}

// Registry holds the tools and hooks of an agent. It is safe for concurrent use.
type Registry struct {
	opts Options

	mu           sync.RWMutex
	sources      []*source
	byName       map[string]*entry
	hooks        []Hook
	beforeLookup []func(name string) error
	version      uint64
}

// source is what one owner contributes.
type source struct {
	name    string
	entries []*entry
	hooks   []Hook
}

// entry is a tool with its schema, which is compiled at the first call.
type entry struct {
	Tool
	validator func() *validator
}

// NewRegistry returns a registry that holds only call_tool.
func NewRegistry(opts Options) *Registry {
	r := &Registry{opts: opts}
	r.Set("registry", []Tool{callTool()}, nil)
	return r
}

// Set replaces all that owner contributes. With nothing, it unloads the owner.
// A tool whose name a lower layer or an earlier owner has stays hidden.
func (r *Registry) Set(owner string, tools []Tool, hooks []Hook) {
	s := &source{name: owner, hooks: slices.Clone(hooks)}
	for _, t := range tools {
		t.Layer = cmp.Or(t.Layer, Core)
		s.entries = append(s.entries, &entry{t, sync.OnceValue(func() *validator { return newValidator(t.Schema) })})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.sources, func(s *source) bool { return s.name == owner }); i >= 0 {
		r.sources[i] = s
	} else {
		r.sources = append(r.sources, s)
	}
	r.version++
	r.index()
}

// Version grows with each [Registry.Set], so that a change is cheap to notice.
func (r *Registry) Version() uint64 {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.version
}

// BeforeLookup has f run at the start of each call, before the tool is looked
// up, so that an owner can bring its tools up to date. An error from f says why
// that name cannot be called, and is the call's result.
func (r *Registry) BeforeLookup(f func(name string) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.beforeLookup = append(r.beforeLookup, f)
}

func (r *Registry) runBeforeLookup(name string) error {
	r.mu.RLock()
	beforeLookup := r.beforeLookup
	r.mu.RUnlock()
	for _, f := range beforeLookup {
		if err := f(name); err != nil {
			return err
		}
	}
	return nil
}

func (r *Registry) index() {
	r.byName, r.hooks = map[string]*entry{}, nil
	for _, s := range r.sources {
		r.hooks = append(r.hooks, s.hooks...)
		for _, e := range s.entries {
			if held, ok := r.byName[e.Name]; !ok || e.Layer.rank() < held.Layer.rank() {
				r.byName[e.Name] = e
			}
		}
	}
}

func (l Layer) rank() int {
	switch l {
	case Core:
		return 0
	case MCP:
		return 1
	default:
		return 2
	}
}

// Lookup finds a tool by its name.
func (r *Registry) Lookup(name string) (Tool, bool) {
	if e := r.entry(name); e != nil {
		return e.Tool, true
	}
	return Tool{}, false
}

func (r *Registry) entry(name string) *entry {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byName[name]
}

// Tools lists the callable tools by layer, then by name.
func (r *Registry) Tools() []Tool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	all := make([]Tool, 0, len(r.byName))
	for _, e := range r.byName {
		all = append(all, e.Tool)
	}
	slices.SortFunc(all, func(a, b Tool) int {
		return cmp.Or(cmp.Compare(a.Layer.rank(), b.Layer.rank()), cmp.Compare(a.Name, b.Name))
	})
	return all
}

// Hooks lists the hooks in the order in which they run.
func (r *Registry) Hooks() []Hook {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Clone(r.hooks)
}

func (r *Registry) scrub(text string) string {
	if r.opts.Scrub == nil || text == "" {
		return text
	}
	return r.opts.Scrub(text)
}
