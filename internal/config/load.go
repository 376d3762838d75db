package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/trust"
)

// Flags are the settings given on the command line. Zero means not given.
type Flags struct {
	Model, BaseURL, Mode    string
	Local                   bool
	MaxSteps, ContextWindow int
	MaxCost                 float64
}

// Options say where settings come from.
type Options struct {
	Dirs  paths.Dirs
	Flags Flags
	// Trust decides how much of the workspace's files is taken.
	Trust *trust.Store
	// Environ is the process's own environment if nil.
	Environ []string
}

// Load reads the settings. It fails if a file that is in force has a fault that
// could loosen a rule. Nothing in an untrusted folder can make it fail.
func Load(opts Options) (*Config, error) {
	c := defaults(opts)
	c.Trusted = opts.Trust.Trusted()

	user := layer{c: c}
	if err := user.readTOML(c.Dirs.UserConfig()); err != nil {
		return nil, err
	}
	user.readServers(c.Dirs.UserMCP())
	user.readClaudeRules(c.Dirs.Home)
	if err := c.readWorkspace(opts); err != nil {
		return nil, err
	}
	c.readVariables()
	if err := c.readFlags(opts.Flags); err != nil {
		return nil, err
	}
	return c, nil
}

func defaults(opts Options) *Config {
	c := &Config{
		Dirs: opts.Dirs, Mode: trust.Manual, env: opts.Environ,
		Providers: map[string]Provider{}, Models: map[string]Model{},
		Plugins: Plugins{Native: true}, TUI: TUI{Theme: "auto", Notify: "bell"},
	}
	if c.env == nil {
		c.env = os.Environ()
	}
	return c
}

// readWorkspace reads the repository's folders from its top down to the
// workspace. An untrusted one is read into a Config that is thrown away, which
// leaves only the list of what it offers.
func (c *Config) readWorkspace(opts Options) (err error) {
	l := layer{c: c, userMaxCost: c.MaxCost}
	if !c.Trusted {
		l.c = defaults(opts)
	}
	for _, folder := range c.Dirs.Projects() {
		l.approvals = approvalsFor(folder, opts)
		err = cmp.Or(err, l.readTOML(folder.Project("config.toml")))
		l.readServers(folder.ProjectMCP()...)
		if folder.Workspace != c.Dirs.Home {
			layer{c: c, approvals: l.approvals}.readClaudeRules(folder.Workspace)
		}
	}
	if c.Trusted {
		return err
	}
	c.Offers, c.Warnings, c.Unread = l.c.Offers, append(c.Warnings, l.c.Warnings...), err
	if err != nil {
		c.Warnings = append(c.Warnings, err.Error())
	}
	return nil
}

func (c *Config) readVariables() {
	override(c, "model", &c.Model, c.Getenv("MENTASK_MODEL"), "MENTASK_MODEL")
	override(c, "base_url", &c.BaseURL, c.Getenv("MENTASK_BASE_URL"), "MENTASK_BASE_URL")
	c.TUI.NoColor = c.Getenv("NO_COLOR") != ""
	c.TUI.Plain = c.TUI.Plain || c.Getenv("TERM") == "dumb"
}

func (c *Config) readFlags(f Flags) error {
	mode, err := ParseMode(cmp.Or(f.Mode, string(c.Mode)))
	switch {
	case err != nil:
		return fmt.Errorf("--mode: %w", err)
	case f.MaxSteps < 0 || f.ContextWindow < 0 || f.MaxCost < 0 || math.IsNaN(f.MaxCost):
		return errors.New("--max-steps, --max-cost and --context-window take numbers above zero")
	case f.Mode != "":
		override(c, "mode", &c.Mode, mode, "--mode")
	}
	override(c, "model", &c.Model, f.Model, "--model")
	override(c, "base_url", &c.BaseURL, f.BaseURL, "--base-url")
	override(c, "local", &c.Local, f.Local, "--local")
	override(c, "max_steps", &c.MaxSteps, f.MaxSteps, "--max-steps")
	override(c, "max_cost", &c.MaxCost, f.MaxCost, "--max-cost")
	override(c, "context_window", &c.ContextWindow, f.ContextWindow, "--context-window")
	return nil
}

// ParseMode reads the name of a mode.
func ParseMode(name string) (trust.Mode, error) {
	switch mode := trust.Mode(strings.ToLower(strings.TrimSpace(name))); mode {
	case trust.ReadOnly, trust.Manual, trust.Auto, trust.Full:
		return mode, nil
	}
	return "", fmt.Errorf("there is no mode %q; the modes are readonly, manual, auto and full", name)
}

func override[T comparable](c *Config, key string, field *T, given T, origin string) {
	if zero := *new(T); given != zero {
		*field = given
		c.record(Setting{key, fmt.Sprint(given), origin})
	}
}

func (c *Config) record(s Setting) {
	c.Settings = append(slices.DeleteFunc(c.Settings, func(old Setting) bool { return old.Key == s.Key }), s)
}

// Origin says where a key such as "max_steps" or "plugins.timeout" was set.
func (c *Config) Origin(key string) string {
	for _, s := range c.Settings {
		if s.Key == key {
			return s.Origin
		}
	}
	return "default"
}
