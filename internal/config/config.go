// Package config is the only reader of settings and environment variables. It
// layers, from the weakest: the defaults, the user's files, a trusted
// workspace's files, variables and flags.
package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/trust"
)

// Config is the settings at one moment. Nobody changes it once it is loaded. A
// zero number or duration means that nothing set it, and the default in
// package limits holds.
type Config struct {
	Dirs paths.Dirs
	// Trusted says whether the workspace's own settings were taken.
	Trusted bool

	// Model and SmallModel are PROVIDER:NAME.
	Model, SmallModel string
	// BaseURL overrides the endpoint of Model's provider.
	BaseURL string
	Local   bool
	Mode    trust.Mode
	// Thinking is "off", "low", "medium", "high", or empty for the model's default.
	Thinking      string
	MaxSteps      int
	MaxCost       float64
	ContextWindow int
	// ToolBudget is how many bytes of plugins and MCP tools are declared to the model.
	ToolBudget int

	FirstTokenTimeout, IdleTimeout time.Duration
	Providers                      map[string]Provider
	// Models are keyed by PROVIDER:NAME or by NAME.
	Models map[string]Model

	Rules           []trust.Rule
	Hooks           []Hook
	Servers         []Server
	LanguageServers []LanguageServer
	Plugins         Plugins
	// PrivateHosts may be fetched although their addresses are private.
	PrivateHosts []string
	TUI          TUI
	// TelegramURL replaces the address of Telegram's Bot API.
	TelegramURL string

	// Settings are the plain values that were set, each with its origin.
	Settings []Setting
	// Offers are all that the workspace's files would enable, in force or not.
	Offers []Offer
	// Unread is the error that kept an untrusted workspace's config.toml from being
	// read, if any. Offers are then incomplete.
	Unread error
	// Warnings are faults that loosen nothing, such as an unknown key.
	Warnings []string
	// SecretValues were found in the settings, and are for the scrubber.
	SecretValues []string

	env environment
	// ruleFiles are other programs' settings that gave rules, and unreadRuleFiles
	// those that are broken.
	ruleFiles, unreadRuleFiles []string
}

// Provider holds the user's settings for one provider, with variables expanded.
type Provider struct {
	BaseURL, APIKey string
	// KeyCommand is a shell command that prints the key.
	KeyCommand string
	// Protocol is "chat", "responses", "anthropic", "gemini" or empty.
	Protocol string
	Headers  map[string]string
	// Err is set when a variable that the settings name is missing. It matters
	// only if this provider is used.
	Err error
}

// Model corrects what is known of a model. Prices are US dollars for a million
// tokens. Nil means not stated.
type Model struct {
	// Like names a model whose limits, prices and request shape this one has.
	Like                                 string
	Window, MaxOutput                    int
	InputPrice, CachedPrice, OutputPrice *float64
	Images                               *bool
}

// Hook is a command that takes part in a turn or a call.
type Hook struct {
	Event, Match, Command string
	Timeout               time.Duration
	// Dir is set if a folder above the workspace defines the hook, which runs there.
	Dir string
	Source
}

// LanguageServer reports errors in files after an edit.
type LanguageServer struct {
	Name string
	// Command is the program and its arguments.
	Command []string
	// Extensions each begin with a dot.
	Extensions []string
	// Disabled switches off a built-in server of this name.
	Disabled bool
	Source
}

// Plugins bounds the runs of forged tools.
type Plugins struct {
	Timeout                               time.Duration
	MemoryBytes, OutputBytes, SourceBytes int64
	// Native lets plugins be compiled where a Go toolchain is found.
	Native bool
}

// TUI holds the settings of the terminal interface.
type TUI struct {
	// Theme is "auto", "dark" or "light".
	Theme string
	// Status names the status line's segments; nil means the usual ones.
	Status []string
	// Notify is "bell", "desktop" or "off".
	Notify string
	// NotifyAfter is how long the user must have been away for that.
	NotifyAfter time.Duration
	// Plain is also set by a dumb terminal, and NoColor by NO_COLOR.
	Plain, NoColor bool
}

// Setting is one value and where it came from: a file and line, a variable or a flag.
type Setting struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Origin string `json:"origin"`
}

// Offer is one thing that a workspace's files would enable.
type Offer struct {
	// Item has no Content if trusting the folder is enough.
	Item trust.Item
	// Summary is one line for a person.
	Summary string
	// Active is set if the offer is in force.
	Active bool
}

// Secrets is the list of secret paths, with those that read(…) rules deny.
func (c *Config) Secrets() paths.Secrets { return c.Dirs.Secrets(c.Denied(rule.Read)...) }

// Denied lists the patterns of the deny rules of one kind.
func (c *Config) Denied(kind rule.Kind) []string {
	var patterns []string
	for _, r := range c.Rules {
		if parsed, err := rule.Parse(r.Text); err == nil && r.Effect == "deny" && parsed.Kind == kind {
			patterns = append(patterns, parsed.Pattern)
		}
	}
	return patterns
}

// HeldBack lists what the workspace offers that is not in force.
func (c *Config) HeldBack() []Offer {
	var held []Offer
	for _, o := range c.Offers {
		if !o.Active {
			held = append(held, o)
		}
	}
	return held
}

// Protected lists the paths that the settings add to the built-in protected
// ones: other programs' settings that hold rules, the workspace's scripts that guard
// hooks run, and what write(…) rules deny, as far as it can be named without walking the workspace.
func (c *Config) Protected() []string {
	all := slices.Clone(c.ruleFiles)
	for _, h := range c.Hooks {
		if h.Event == "toolcall" || h.Event == "screen" {
			wc := workspaceCommand{dirs: c.Dirs, dir: cmp.Or(h.Dir, c.Dirs.Workspace), command: h.Command}
			wc.dirs.Workspace = wc.dir
			all = append(all, wc.scripts()...)
		}
	}
	for _, glob := range c.Denied(rule.Write) {
		if dir, rest := c.Dirs.SplitGlob(glob); rest == "" || rest == "**" {
			all = append(all, dir)
		} else if rest = strings.TrimSuffix(rest, "/**"); !strings.Contains(rest, "**") {
			all = append(all, paths.Matches(dir, rest)...)
		}
	}
	return all
}
