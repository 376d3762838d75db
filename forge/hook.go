package forge

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/engine"
	"github.com/mentask-go/mentask/tools"
)

// HookFiles names the source files of the workspace's hooks that are in force.
// Protect them, or an agent could delete a guard for the next session.
func (f *Forge) HookFiles() []string {
	if files := f.hookFiles.Load(); files != nil {
		return slices.Clone(*files)
	}
	return nil
}

// hooks lists the hook functions of s that are in force.
func (s *slot) hooks() []string {
	switch {
	case s.guard != nil:
		return s.guard.Hooks
	case s.status == loaded:
		return s.Spec.Hooks
	}
	return nil
}

func (f *Forge) hooks(s *slot) []tools.Hook {
	var hooks []tools.Hook
	for _, entry := range s.hooks() {
		spec := s.Spec
		if s.guard != nil {
			spec = s.guard.Spec
		}
		hooks = append(hooks, tools.Hook{
			Name: fmt.Sprintf("%s (%s)", s.Name, f.shownPath(s)), Event: strings.ToLower(entry), Match: spec.Match,
			Run: func(ctx context.Context, in tools.HookInput) (tools.HookOutput, error) {
				return f.runHook(ctx, s, entry, in)
			},
		})
	}
	return hooks
}

// insideHook is a context key. It marks the calls that a plugin's hook or seam makes,
// so that they do not trigger that plugin again. Another plugin of the same name still sees them.
type insideHook pluginKey

func (f *Forge) runHook(ctx context.Context, s *slot, entry string, in tools.HookInput) (out tools.HookOutput, err error) {
	if ctx.Value(insideHook(s.key())) != nil {
		return out, nil
	}
	// Not every event follows a tool call, so the slot may be out of date.
	if s = f.current(s); s == nil || !slices.Contains(s.hooks(), entry) {
		return out, nil
	}
	v := s.guard
	if v == nil {
		if v, err = f.version(s); err != nil {
			return out, err
		}
	}
	input, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	res, err := f.runner.Call(context.WithValue(ctx, insideHook(s.key()), true), v, engine.Call{
		Session: in.Session, Entry: entry, Input: input, Invoke: invoker(in.Invoke), Host: f.host(f.storeFile(s), in.Session, "", new(attachments)),
	})
	if err != nil {
		return out, err
	}
	err = json.Unmarshal(res.Value, &out)
	return out, err
}

// current returns the slot that now stands where s did, or nil.
func (f *Forge) current(s *slot) *slot {
	f.reloadIfStale(s.Name)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, now := range f.slots {
		if now.key() == s.key() {
			return now
		}
	}
	return nil
}
