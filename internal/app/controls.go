package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
)

// Control is a guard, cap, rule or hook: something that can stop or change what
// the agent does.
type Control struct {
	Name string `json:"name"`
	// Kind is "guard", "cap", "rule" or "hook".
	Kind string `json:"kind"`
	// Value is set if Name is the key of a setting.
	Value  string `json:"value,omitempty"`
	Origin string `json:"origin"`
	Reason string `json:"reason"`
	// Off says how to switch it off.
	Off string `json:"off"`
	// Fired counts, in this workspace, the times that it refused, asked or cut
	// something short. For a hook it counts the runs.
	Fired int `json:"fired"`

	// counter is what its firings are counted under, if that is not Name.
	counter string
}

// Controls lists all that are in force. Its error says that the counts are missing.
func (w *Workspace) Controls(ctx context.Context) ([]Control, error) {
	cfg := w.Config()
	all := slices.Concat(w.hookControls(cfg), w.ruleControls(), builtInControls())
	fired, err := w.store.ControlCounts(ctx)
	for i := range all {
		c := &all[i]
		for _, s := range cfg.Settings {
			if s.Key == c.Name {
				c.Value, c.Origin = s.Value, s.Origin
			}
		}
		c.Fired, c.Name, c.Origin = fired(cmp.Or(c.counter, c.Name)), w.Scrub(c.Name), cmp.Or(c.Origin, "default")
	}
	return all, err
}

func hookCounter(name string) string { return "hook " + name }

func (w *Workspace) countHook(h tools.Hook) { w.store.CountControl(hookCounter(h.Name)) }

func (w *Workspace) hookControls(cfg *config.Config) (all []Control) {
	for _, h := range cfg.Hooks {
		when := h.Event
		if h.Match != "" {
			when += " of " + h.Match
		}
		all = append(all, Control{
			Name: when + ": " + h.Command, Kind: "hook", Origin: h.Origin, counter: hookCounter(hookName(h)),
			Reason: "your command runs at each " + when, Off: "delete it from " + h.Origin,
		})
	}
	inForce := w.registry.Hooks()
	for _, p := range w.forge.List() {
		origin := w.dirs.Show(p.Path)
		name := fmt.Sprintf("%s (%s)", p.Name, origin)
		if p.Status == "loaded" && len(p.Hooks) > 0 || slices.ContainsFunc(inForce, func(h tools.Hook) bool { return h.Name == name }) {
			reason, _, _ := strings.Cut(strings.Join(strings.Fields(p.Description), " "), ". ")
			all = append(all, Control{
				Name: cmp.Or(strings.Join(p.Hooks, ", "), "approved hooks") + ": the plugin " + p.Name, Kind: "hook", Origin: origin, counter: hookCounter(name),
				Reason: cmp.Or(reason, "the plugin gives no description"), Off: "mentask plugins disable " + p.Name,
			})
		}
	}
	return all
}

// ruleControls leaves out allow rules, which hold nothing back.
func (w *Workspace) ruleControls() (all []Control) {
	reasons := map[string]string{"deny": "refuses what it matches, in every mode", "ask": "asks about what it matches, in every mode"}
	for _, r := range w.Rules() {
		if reason, guards := reasons[r.Effect]; guards {
			all = append(all, Control{Name: r.Effect + " " + r.Text, Kind: "rule", Origin: r.Origin, Reason: reason, Off: "delete it from " + r.Origin})
		}
	}
	return all
}

func builtInControls() []Control {
	const fixed = "it cannot be switched off"
	guard := func(name, reason, off string) Control {
		return Control{Name: name, Kind: "guard", Reason: reason, Off: off}
	}
	setting := func(key, value, reason string) Control {
		return Control{Name: key, Kind: "cap", Value: value, Reason: reason, Off: "raise " + key + " in config.toml"}
	}
	size := func(bytes int64) string { return fmt.Sprintf("%dMB", bytes>>20) }
	return []Control{
		{Name: "mode", Kind: "guard", Value: "manual", Reason: "edits, commands and risky acts need your yes, as far as the mode says", Off: "--mode full"},
		guard("folder trust", "a stranger's folder must not run code or forge tools", "mentask trust, or --trust for one run"),
		guard("secret paths", "keys and passwords would reach the model's provider", "an allow rule read(PATH), or --mode full"),
		guard("protected paths", "a change to .git or to settings runs code later", "an allow rule write(PATH), or --mode full"),
		guard("unsaved work", "some commands lose work that nothing can bring back", "an allow rule shell(COMMAND), or --mode full"),
		guard("sandbox", "a command can do more than its text shows", "allow rules for paths and hosts, or --mode full"),
		guard("stalls", fmt.Sprintf("a model that repeats itself is redirected, and stopped at repeat %d", limits.StallStop), fixed),
		guard("unverified claims", "an answer may say that tests pass when none has run", fixed),
		setting("max_steps", fmt.Sprint(limits.Steps), "an unattended turn must end"),
		{Name: "max_cost", Kind: "cap", Value: "none", Reason: "spending must stop where you said", Off: "leave max_cost and --max-cost out"},
		{Name: "handoff", Kind: "cap", Reason: fmt.Sprintf("at %d%% of the context window, a summary makes room", limits.HandoffPercent), Off: "raise context_window, if the model has more"},
		{Name: "result size", Kind: "cap", Reason: fmt.Sprintf("a result over %d kB would flood the context", limits.ResultBytes/1000), Off: fixed},
		{Name: "followups", Kind: "cap", Reason: fmt.Sprintf("hooks may prolong a turn %d times, so that it ends", limits.Followups), Off: fixed},
		setting("tool_budget", fmt.Sprintf("%d (%d for a local model)", limits.DeclaredBytes, limits.DeclaredBytesLocal), "models pick badly among many tools"),
		setting("first_token_timeout", fmt.Sprintf("%s (%s for a local model)", limits.FirstToken, limits.LocalFirstToken), "a dead server must not hang a turn"),
		setting("idle_timeout", fmt.Sprintf("%s (%s for a local model)", limits.StreamIdle, limits.LocalStreamIdle), "a reply that falls silent must not hang a turn"),
		setting("plugins.timeout", limits.PluginTimeout.String(), "a plugin may loop for ever"),
		setting("plugins.max_memory", size(limits.PluginMemory), "a plugin must not starve the machine"),
		setting("plugins.max_output", size(limits.PluginOutput), "what a plugin prints is held in memory"),
		setting("plugins.max_source", size(limits.PluginSource), "a plugin must stay small enough to check and review"),
	}
}

// countControls counts the controls whose firing shows in an event. The gate
// and the registry report theirs directly.
func (w *Workspace) countControls(e event.Event) {
	// phrases maps a control to words that only its message has.
	var phrases map[string]string
	text := e.Text
	switch {
	case e.Type == event.Done && (e.Reason == "max_steps" || e.Reason == "max_cost"):
		w.store.CountControl(e.Reason)
	case e.Type == event.Notice:
		if name, ok := map[string]string{"stall": "stalls", "unverified": "unverified claims", "handoff": "handoff"}[e.Kind]; ok {
			w.store.CountControl(name)
			return
		}
		phrases = map[string]string{
			"first_token_timeout": "raise first_token_timeout", "idle_timeout": "raise idle_timeout", "followups": "hook still asks for more",
		}
	case e.Type == event.ToolResult && e.IsError:
		text, phrases = e.Content, map[string]string{
			"plugins.timeout": "the setting plugins.timeout", "plugins.max_memory": "raise plugins.max_memory",
			"plugins.max_output": "raise plugins.max_output", "plugins.max_source": "raise plugins.max_source",
			"sandbox": `call again with "unsandboxed": true`,
		}
	}
	for name, phrase := range phrases {
		if strings.Contains(text, phrase) {
			w.store.CountControl(name)
		}
	}
	if e.Type == event.ToolResult && strings.Contains(e.Content, " bytes left out; ask for less at a time …]") {
		w.store.CountControl("result size")
	}
}
