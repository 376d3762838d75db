package forge

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/engine"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/tools"
)

// HookFiles names the source files of the workspace's hooks that are in force. Protect
// them, or an agent could switch a hook off for the next session by deleting its file.
func (f *Forge) HookFiles() []string {
	if files := f.hookFiles.Load(); files != nil {
		return slices.Clone(*files)
	}
	return nil
}

// hooks lists the hook functions of s that are in force.
func (s *pluginState) hooks() []string {
	switch {
	case s.hookVersion != nil:
		return s.hookVersion.Hooks
	case s.status == statusLoaded:
		return s.Spec.Hooks
	}
	return nil
}

func (f *Forge) hooksOf(s *pluginState) []tools.Hook {
	var hooks []tools.Hook
	for _, entry := range s.hooks() {
		spec := s.Spec
		if s.hookVersion != nil {
			spec = s.hookVersion.Spec
		}
		hooks = append(hooks, tools.Hook{
			Name: f.hookName(s), Event: strings.ToLower(entry), Match: spec.Match,
			Run: func(ctx context.Context, in tools.HookInput) (tools.HookOutput, error) {
				return f.runHook(ctx, s, entry, in)
			},
		})
	}
	return hooks
}

func (f *Forge) hookName(s *pluginState) string {
	return fmt.Sprintf("%s (%s)", s.Name, f.shownPath(s))
}

// insideHook is a context key. It marks the calls that a plugin's hook or seam makes,
// so that they do not trigger that plugin again. Another plugin of the same name still sees them.
type insideHook pluginKey

func (f *Forge) runHook(ctx context.Context, s *pluginState, entry string, in tools.HookInput) (out tools.HookOutput, err error) {
	if ctx.Value(insideHook(s.key())) != nil {
		return out, nil
	}
	// Not every event follows a tool call, so s may be out of date.
	if s = f.refreshed(s); s == nil || !slices.Contains(s.hooks(), entry) {
		return out, nil
	}
	v := s.hookVersion
	if v == nil {
		if v, err = f.version(s); err != nil {
			return out, err
		}
	}
	return callEntry[tools.HookOutput](context.WithValue(ctx, insideHook(s.key()), true), f, v, f.hookCall(s, entry, in), in)
}

// hookCall describes a call of a hook or a seam, in the conversation of the event.
func (f *Forge) hookCall(s *pluginState, entry string, in tools.HookInput) engine.Call {
	return engine.Call{Session: in.Session, Entry: entry, Invoke: invoker(in.Invoke), Host: f.newHost(f.storeFile(s), in.Session, "", new(attachments))}
}

// callEntry calls the function of v that c names with the input in, and decodes its result.
func callEntry[Out, In any](ctx context.Context, f *Forge, v *plugin.Version, c engine.Call, in In) (out Out, err error) {
	if c.Input, err = json.Marshal(in); err != nil {
		return out, err
	}
	res, err := f.runner.Call(ctx, v, c)
	if err != nil {
		return out, err
	}
	err = json.Unmarshal(res.Value, &out)
	return out, err
}

// refreshed returns the current state of the plugin s, or nil if it was removed.
func (f *Forge) refreshed(s *pluginState) *pluginState {
	f.reloadIfStale(s.Name)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, now := range f.plugins {
		if now.key() == s.key() {
			return now
		}
	}
	return nil
}
