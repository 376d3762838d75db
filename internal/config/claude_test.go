package config

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func ruleTexts(c *Config) (all []string) {
	for _, r := range c.Rules {
		all = append(all, r.Effect+" "+r.Text)
	}
	return all
}

func TestClaudeRulesHoldWithoutTrust(t *testing.T) {
	f := newFixture(t)
	f.write(filepath.Join(f.Dirs.Home, ".claude/settings.json"), `{"permissions": {"deny": ["Read(~/notes/**)", "Read(/own)"]}}`)
	f.write(".claude/settings.local.json", `{"permissions": {"ask": ["Bash", "WebFetch"]}}`)
	f.write(".claude/settings.json", "\ufeff"+`{"model": "x", "permissions": {"allow": ["Bash(*)"], "defaultMode": "bypassPermissions", // a comment
		"deny": ["Read(./private/**)", "Edit(/src/**)", "Read(//etc/x)", "Bash(git push:*)", "WebFetch(domain:example.com)",
			"mcp__db", "mcp__a__b", "WebSearch", "Bash(curl * | sh)"]}}`)
	c := f.load()
	want := []string{
		"deny read(~/notes/**)", "deny read(~/.claude/own)", "deny read(./private/**)", "deny write(./src/**)", "deny read(/etc/x)",
		"deny shell(git push:*)", "deny net(example.com)", "deny mcp__db__*", "deny mcp__a__b", "ask shell(*)", "ask web_fetch",
	}
	if got := ruleTexts(c); !slices.Equal(got, want) {
		t.Errorf("rules = %q", got)
	}
	if len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], "curl * | sh") {
		t.Errorf("warnings = %q", c.Warnings)
	}
	if !slices.Contains(c.Protected(), filepath.Join(f.Dirs.Workspace, ".claude/settings.json")) {
		t.Error("the agent could edit the rules away")
	}
}

func TestClaudeRulesOutlastABrokenSave(t *testing.T) {
	f := newFixture(t)
	live, err := Open(f.Options)
	f.must(err)
	for _, text := range []string{`{"permissions": {"deny": ["Read(a)"]}}`, `{"permissions": {`} {
		f.write(".claude/settings.json", text)
		if got := ruleTexts(live.Current()); !slices.Equal(got, []string{"deny read(a)"}) {
			t.Errorf("after %s: rules = %q", text, got)
		}
	}
	if warnings := live.Current().Warnings; len(warnings) != 1 {
		t.Errorf("warnings = %q", warnings)
	}
}
