package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/engine"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/stdlib/host"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
)

// provides reports whether a seam of s is in force. Unlike a hook, a seam protects
// nothing, so it ends as soon as the plugin is changed, hidden or disabled.
func (s *pluginState) provides(seam string) bool {
	return s != nil && s.status == statusLoaded && !s.hidden && slices.Contains(s.Spec.Seams, seam)
}

// seamHooks puts Context and Search into the registry, as hooks of the events
// "context" and "search". Each answers with text that names its plugin.
func (f *Forge) seamHooks(s *pluginState) (hooks []tools.Hook) {
	for _, seam := range []string{check.Context, check.Search} {
		if !s.provides(seam) {
			continue
		}
		hooks = append(hooks, tools.Hook{
			Name: f.hookName(s), Event: strings.ToLower(seam),
			Run: func(ctx context.Context, in tools.HookInput) (out tools.HookOutput, err error) {
				f.reloadIfStale(s.Name)
				if now := f.find(s.Name); now.provides(seam) && ctx.Value(insideHook(now.key())) == nil {
					out.Context, err = f.seamText(context.WithValue(ctx, insideHook(now.key()), true), now, seam, in)
				}
				return out, err
			},
		})
	}
	return hooks
}

func (f *Forge) seamText(ctx context.Context, s *pluginState, seam string, in tools.HookInput) (string, error) {
	c := f.hookCall(s, seam, in)
	c.Timeout = cmp.Or(s.Spec.Timeout, min(f.opts.Timeout, limits.SeamTimeout))
	if seam == check.Search {
		hits, err := callSeam[[]host.Hit](ctx, f, s, c, in.Prompt)
		return describeHits(s.Name, hits), err
	}
	text, err := callSeam[string](ctx, f, s, c, struct{}{})
	if text = strings.TrimSpace(text); err != nil || text == "" {
		return "", err
	}
	if len(text) > limits.SeamContextBytes {
		return "", fmt.Errorf("its text passes the limit of %s; offer the details through Search or Run", fault.Size(limits.SeamContextBytes))
	}
	return fmt.Sprintf("From the plugin %s:\n%s", s.Name, text), nil
}

func describeHits(plugin string, hits []host.Hit) string {
	if len(hits) == 0 {
		return ""
	}
	text := "Found by the plugin " + plugin + ":"
	for _, hit := range hits[:min(len(hits), limits.SeamHits)] {
		line := []rune(strings.Join(strings.Fields(hit.Title), " ") + ": " + strings.TrimSpace(hit.Text))
		if len(line) > limits.SeamHitRunes {
			line = append(line[:limits.SeamHitRunes], '…')
		}
		text += "\n- " + strings.ReplaceAll(string(line), "\n", "\n  ")
	}
	return text
}

// callSeam is callEntry for the approved version of s.
func callSeam[Out, In any](ctx context.Context, f *Forge, s *pluginState, c engine.Call, in In) (out Out, err error) {
	v, err := f.version(s)
	if err != nil {
		return out, err
	}
	return callEntry[Out](ctx, f, v, c, in)
}
