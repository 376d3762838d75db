package project

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Unused is a part of an agent's set-up that was found and has no effect.
type Unused struct{ What, Remedy string }

func (u Unused) String() string { return u.What + "; " + u.Remedy }

// Reserved reports whether a slash command of the terminal keeps its name. A
// skill or custom command takes that of any other, which may be the newer of the two.
func Reserved(name string) bool {
	return slices.Contains(strings.Fields(`help model mode level thinking forge plugins mcp diff undo redo rewind artifacts
		compact clear sessions resume stats memory init trust untrust auth theme exit quit`), strings.ToLower(name))
}

// Faults reads all of the set-up, and returns what [Options.Warn] would be told.
func (p *Project) Faults() (faults []string) {
	listening := *p
	listening.opts.Warn = func(text string) { faults = append(faults, text) }
	listening.Prompt("")
	listening.Definitions(Command)
	listening.Definitions(Agent)
	slices.Sort(faults)
	return slices.Compact(faults)
}

// Unused lists what the user and the project have set up and mentask does not use.
func (p *Project) Unused() (all []Unused) {
	quiet := *p
	quiet.opts.Warn = func(string) {}
	sent := quiet.instructions()
	for _, dir := range p.folders() {
		if hidden, ok := sent.hiddenIn(dir); ok {
			all = append(all, hidden)
		}
	}
	all = append(all, quiet.unusedInDefinitions()...)
	dirs := p.folders()
	if !slices.Contains(dirs, p.opts.Dirs.Home) {
		dirs = append(dirs, p.opts.Dirs.Home)
	}
	for _, dir := range dirs {
		all = append(all, p.unusedSettings(filepath.Join(dir, ".claude", "settings.json"))...)
		all = append(all, p.unusedSettings(filepath.Join(dir, ".claude", "settings.local.json"))...)
		all = append(all, sent.unusedFiles(dir)...)
	}
	return append(all, p.unusedServers()...)
}

func (p *Project) hiddenBy(d Definition, winner string) Unused {
	return Unused{fmt.Sprintf("the %s %s is hidden by %s", d.Kind, p.show(d.path), winner), "rename one of them to have both"}
}

func (p *Project) unusedInDefinitions() (all []Unused) {
	filesWith, invocable := map[string][]string{}, p.Invocable()
	for _, kind := range []Kind{Skill, Command, Agent} {
		found, hidden := p.definitions(kind)
		all = append(all, hidden...)
		for _, d := range found {
			switch winner, ok := Find(invocable, d.Name); {
			case kind == Agent && builtInAgent(d.Name):
				all = append(all, p.hiddenBy(d, "the built-in agent"))
			case kind != Agent && !d.ModelOnly && Reserved(d.Name):
				all = append(all, p.hiddenBy(d, "the terminal's own /"+d.Name))
			case kind == Command && ok && winner.path != d.path:
				all = append(all, p.hiddenBy(d, p.show(winner.path)))
			}
			for _, what := range d.ignored {
				filesWith[what] = append(filesWith[what], p.show(d.path))
			}
		}
	}
	for _, what := range slices.Sorted(maps.Keys(filesWith)) {
		remedy := "the rest of the file works; docs/setup.md lists the keys and tools"
		if what == `the key "hooks"` {
			remedy = hooksRemedy
		} else if strings.Contains(what, "(") && !strings.Contains(strings.ToLower(what), " in allowed") {
			remedy = "the whole tool is meant, whatever its brackets say; narrow it with a rule under [permissions] in config.toml"
		}
		all = append(all, Unused{fmt.Sprintf("%s is not used (%s)", what, some(filesWith[what])), remedy})
	}
	return all
}

const (
	hooksRemedy   = "write it under [[hooks]] in config.toml, as docs/hooks.md shows"
	serversRemedy = `add its servers with "mentask mcp add", or copy them to .mentask/mcp.json`
)

// unusedSettings leaves out deny and ask rules, which package config puts in force.
func (p *Project) unusedSettings(path string) (all []Unused) {
	data, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) || len(data) == 0 || textfile.BlankJSON(data) {
		return nil
	}
	var settings map[string]json.RawMessage
	if textfile.DecodeJSON(path, data, &settings) != nil {
		return []Unused{{p.show(path) + " is not a JSON object", "mend it"}}
	}
	add := func(what, remedy string) { all = append(all, Unused{p.show(path) + ": " + what, remedy}) }
	var others []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		var inner map[string]json.RawMessage
		_ = json.Unmarshal(settings[key], &inner) // only some keys hold objects
		names := slices.Sorted(maps.Keys(inner))
		switch key {
		case "$schema":
		case "hooks":
			if len(names) > 0 {
				add("the hooks for "+strings.Join(plainNames(names), ", ")+" do not run", strings.Replace(hooksRemedy, " it ", " them ", 1))
			}
		case "permissions":
			for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "deny" || name == "ask" || name == "allow" }) {
				others = append(others, "permissions."+name)
			}
			unusedRules(inner, add)
		case "env":
			add("env is not used", "export those variables before starting mentask")
		case "model":
			add("model is not used", `set model = "PROVIDER:NAME" in config.toml`)
		case "mcpServers":
			add("mcpServers is not used", serversRemedy)
		default:
			others = append(others, key)
		}
	}
	if len(others) > 0 {
		add("these keys are not used: "+strings.Join(plainNames(others), ", "), "docs/configuration.md lists mentask's own settings")
	}
	return all
}

// unusedRules names the allow rules, and those about one agent or skill.
func unusedRules(permissions map[string]json.RawMessage, add func(what, remedy string)) {
	for _, effect := range []string{"allow", "ask", "deny"} {
		var written, named, ours []string
		_ = json.Unmarshal(permissions[effect], &written) // anything but a list has no rules there either
		for _, item := range written {
			tool, _, narrowed := strings.Cut(strings.ToLower(item), "(")
			if effect == "allow" || narrowed && (tool == "task" || tool == "agent" || tool == "skill") {
				named = append(named, fmt.Sprintf("%q", item))
			}
			rules, _ := allowRules(item)
			for _, r := range rules {
				ours = append(ours, fmt.Sprintf("%q", r))
			}
		}
		switch {
		case len(named) == 0:
		case effect == "allow":
			add("the allow rules are not used ("+some(named)+")",
				"to keep them, put this under [permissions] in config.toml: allow = ["+strings.Join(slices.Compact(ours), ", ")+"]")
		default:
			add("the "+effect+" rules "+some(named)+" do not hold", `a rule names a whole tool, "delegate" or "skill"; one skill can have disable-model-invocation`)
		}
	}
}

// unusedFiles looks in the places where other agents keep things, and where
// people put them by mistake.
func (c *collection) unusedFiles(dir string) (all []Unused) {
	for _, group := range []struct{ globs, remedy string }{
		{`.cursorrules .cursor/rules .windsurfrules .windsurf/rules .clinerules GEMINI.md .gemini/GEMINI.md AGENT.md .mentask/AGENTS.md
			.github/copilot-instructions.md .github/instructions .config/opencode/AGENTS.md .pi/agent/AGENTS.md`,
			`move the text to AGENTS.md, or import each file there with "@PATH"`},
		{`SKILL.md skills/*/SKILL.md .*/skill/*/SKILL.md .claude/SKILL.md .claude/skills/*.md .claude/skills/*/*/SKILL.md .agents/skills/*.md
			.agents/skills/*/*/SKILL.md .mentask/skills/*.md .mentask/skills/*/*/SKILL.md .codex/skills/*/SKILL.md .cursor/skills/*/SKILL.md
			.github/skills/*/SKILL.md .gemini/skills/*/SKILL.md .opencode/skills/*/SKILL.md .pi/skills/*/SKILL.md .pi/agent/skills/*/SKILL.md`,
			"a skill is read from .mentask/skills/NAME/SKILL.md; move it there, or link its folder"},
		{`.codex/prompts .cursor/commands .gemini/commands .github/prompts .opencode/command .opencode/commands .pi/prompts .claude/command`,
			"a command is read from .mentask/commands/NAME.md"},
		{`.codex/agents .cursor/agents .github/agents .opencode/agent .opencode/agents .claude/agent`, "an agent is read from .mentask/agents/NAME.md"},
		{`.cursor/mcp.json .vscode/mcp.json .claude/mcp.json`, serversRemedy},
		{`.cursor/hooks.json .codex/hooks.json`, hooksRemedy},
		{`.codex/config.toml .codex/rules opencode.json opencode.jsonc .config/opencode/opencode.json .gemini/settings.json .pi/settings.json`,
			"carry its model, rules and servers over to config.toml and mcp.json; see docs/configuration.md"},
		{`.claude/output-styles`, "put the style that you use in AGENTS.md"},
		{`.claude/plugins/installed_plugins.json .claude-plugin/plugin.json`, "copy the skills, commands and agents of a Claude Code plugin to .mentask/"},
	} {
		var found []string
		for glob := range strings.FieldsSeq(group.globs) {
			matches, _ := fs.Glob(os.DirFS(dir), glob) // the patterns are well formed
			for _, name := range matches {
				if path := filepath.Join(dir, name); !c.inUse(path) {
					found = append(found, c.show(path))
				}
			}
		}
		if len(found) > 0 {
			all = append(all, Unused{"not read: " + some(found), group.remedy})
		}
	}
	return all
}

// inUse reports whether a file is reached all the same, by an import or a link.
func (c *collection) inUse(path string) bool {
	target, err := filepath.EvalSymlinks(path)
	if err != nil || c.seen[target] || strings.EqualFold(filepath.Base(path), "README.md") {
		return true
	}
	return slices.ContainsFunc(c.places("skills", true), func(p place) bool {
		linked, _ := filepath.EvalSymlinks(filepath.Join(p.dir, filepath.Base(filepath.Dir(path)), "SKILL.md")) // "" if there is none
		return linked == target
	})
}

// unusedServers names the MCP servers that Claude Code keeps with its own state.
func (p *Project) unusedServers() []Unused {
	type list struct{ MCPServers map[string]struct{} }
	var state struct {
		list
		Projects map[string]list
	}
	path := filepath.Join(p.opts.Dirs.Home, ".claude.json")
	data, _ := textfile.ReadBytes(path) // a file that cannot be read names none
	_ = json.Unmarshal(data, &state)
	names := slices.AppendSeq(slices.Collect(maps.Keys(state.MCPServers)), maps.Keys(state.Projects[p.root].MCPServers))
	if slices.Sort(names); len(names) == 0 {
		return nil
	}
	return []Unused{{p.show(path) + ": the MCP servers " + strings.Join(plainNames(names), ", ") + " are not read from there", serversRemedy}}
}

func plainNames(names []string) []string {
	for i, name := range names {
		names[i] = plainName(name)
	}
	return names
}

// some names the first few of a list, and counts the rest.
func some(names []string) string {
	const named = 3
	if len(names) <= named {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
}
