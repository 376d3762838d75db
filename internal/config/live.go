package config

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/trust"
)

// Live follows the settings as their files and the user's approvals change. It
// is safe for concurrent use.
type Live struct {
	opts Options

	mu      sync.Mutex
	stamps  stamps
	stale   bool
	current *Config
	fault   error
}

// stamps has a stamp for each settings file, and last one for the trust file.
type stamps []textfile.Stamp

// Open loads the settings, and fails as [Load] does.
func Open(opts Options) (*Live, error) {
	l := &Live{opts: opts}
	l.stamps = l.stamp()
	var err error
	if l.current, err = Load(opts); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *Live) stamp() (s stamps) {
	d := l.opts.Dirs
	files := append(claudeFiles(d.Home), d.UserConfig(), d.UserMCP())
	for _, folder := range d.Projects() {
		files = slices.Concat(files, folder.ProjectMCP(), claudeFiles(folder.Workspace), []string{folder.Project("config.toml")})
	}
	for _, path := range append(files, d.TrustFile()) {
		s = append(s, textfile.StampOf(path))
	}
	return s
}

// Current returns the settings as they are now, at the cost of a few stat
// calls. The pointer changes only when the settings were read again. While a
// file is broken, the last good settings stay in force.
func (l *Live) Current() *Config {
	l.mu.Lock()
	defer l.mu.Unlock()
	stamps := l.stamp()
	if slices.Equal(stamps, l.stamps) && !l.stale {
		return l.current
	}
	approvalsChanged := stamps[len(stamps)-1] != l.stamps[len(l.stamps)-1]
	l.stamps, l.stale = stamps, false
	c, err := Load(l.opts)
	if err == nil {
		c.keepGuards(l.current)
		c.keepRules(l.current)
		l.current, l.fault = c, nil
		return c
	}
	l.fault = fmt.Errorf("%w; the last good settings stay in force", err)
	if approvalsChanged && l.current.Trusted && !l.opts.Trust.Trusted() {
		l.current = l.current.withoutTrust()
	}
	return l.current
}

// Reload makes the next [Live.Current] read everything again, which finds a
// script that has changed while the files of settings have not.
func (l *Live) Reload() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stale = true
}

// withoutTrust returns a copy without what a trusted folder may have loosened. It is
// for when trust is withdrawn while the files cannot be read again. Hooks and servers
// verify their approval themselves.
func (c *Config) withoutTrust() *Config {
	stricter := *c
	stricter.Trusted, stricter.Rules, stricter.PrivateHosts = false, nil, nil
	if stricter.Mode == trust.Auto && strings.Contains(c.Origin("mode"), ".mentask/config.toml") {
		stricter.Mode = trust.Manual
	}
	for _, r := range c.Rules {
		if r.Effect != "allow" {
			stricter.Rules = append(stricter.Rules, r)
		}
	}
	return &stricter
}

// TakeFault returns why the last reading failed, once for each time that it did.
func (l *Live) TakeFault() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.fault
	l.fault = nil
	return err
}

// keepGuards carries over the toolcall hooks of old whose new form is held
// back. Without that, changing a guard would switch it off in a running agent.
func (c *Config) keepGuards(old *Config) {
	for _, h := range old.Hooks {
		if c.Trusted && h.command != nil && h.Event == "toolcall" && slices.ContainsFunc(c.HeldBack(), func(o Offer) bool {
			return o.Item.Kind == h.command.kind && o.Item.Name == h.command.name+h.command.approvals.label()
		}) {
			c.Hooks = append(c.Hooks, h)
		}
	}
}

// keepRules carries over the rules of files that can no longer be read.
func (c *Config) keepRules(old *Config) {
	for _, path := range c.unreadRuleFiles {
		for _, r := range old.Rules {
			if r.Origin == c.Dirs.Show(path) {
				c.Rules, c.ruleFiles = append(c.Rules, r), append(c.ruleFiles, path)
			}
		}
	}
}
