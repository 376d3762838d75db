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

// Reserved reports whether a name belongs to a slash command of the terminal that no
// skill or custom command can replace. They replace any other, since that built-in
// command may be newer than they are.
func Reserved(name string) bool {
	return slices.Contains(strings.Fields(`help model mode level thinking forge plugins mcp diff undo redo rewind artifacts
		compact clear sessions resume stats memory init trust untrust auth theme exit quit`), strings.ToLower(name))
}

// Faults reads all of the set-up, and returns the warnings that this gives.
func (p *Project) Faults() (faults []string) {
	recording := *p
	recording.opts.Warn = func(text string) { faults = append(faults, text) }
	recording.Prompt("")
	recording.Definitions(Command)
	recording.Definitions(Agent)
	slices.Sort(faults)
	return slices.Compact(faults)
}

// Unused lists what the user and the project have set up and mentask does not use.
func (p *Project) Unused() (all []Unused) {
	quiet := *p
	quiet.opts.Warn = func(string) {}
	sent := quiet.instructions()
	for _, dir := range p.folders() {
		if hidden, ok := sent.shadowedClaudeFile(dir); ok {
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

func (p *Project) shadowedBy(d Definition, winner string) Unused {
	return Unused{fmt.Sprintf("the %s %s is hidden by %s", d.Kind, p.show(d.path), winner), "rename one of them to have both"}
}

func (p *Project) unusedInDefinitions() (all []Unused) {
	filesWith, remedies, invocable := map[string][]string{}, map[string]string{}, p.Invocable()
	for _, kind := range []Kind{Skill, Command, Agent} {
		found, hidden := p.definitions(kind)
		all = append(all, hidden...)
		for _, d := range found {
			switch winner, ok := Find(invocable, d.Name); {
			case kind == Agent && builtInAgent(d.Name):
				all = append(all, p.shadowedBy(d, "the built-in agent"))
			case kind != Agent && !d.ModelOnly && Reserved(d.Name):
				all = append(all, p.shadowedBy(d, "the terminal's own /"+d.Name))
			case kind == Command && ok && winner.path != d.path:
				all = append(all, p.shadowedBy(d, p.show(winner.path)))
			}
			for _, setting := range d.ignored {
				what := setting.String()
				filesWith[what], remedies[what] = append(filesWith[what], p.show(d.path)), setting.remedy()
			}
		}
	}
	for _, what := range slices.Sorted(maps.Keys(filesWith)) {
		all = append(all, Unused{fmt.Sprintf("%s is not used (%s)", what, firstFew(filesWith[what])), remedies[what]})
	}
	return all
}

func (s ignoredSetting) String() string {
	if s.item == "" {
		return fmt.Sprintf("the key %q", s.key)
	}
	return fmt.Sprintf("%q in %s", s.item, s.key)
}

func (s ignoredSetting) remedy() string {
	switch {
	case s.name() == "hooks":
		return hooksRemedy
	case strings.Contains(s.item, "(") && s.name() != "allowedtools":
		return "the whole tool is meant, whatever its brackets say; narrow it with a rule under [permissions] in config.toml"
	}
	return "the rest of the file works; docs/setup.md lists the keys and tools"
}

const (
	hooksRemedy   = "write it under [[hooks]] in config.toml, as docs/hooks.md shows"
	serversRemedy = `add its servers with "mentask mcp add", or copy them to .mentask/mcp.json`
)

// unusedSettings lists what has no effect in a Claude Code settings file. Its deny
// and ask rules do: package config applies them.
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
				add("the hooks for "+strings.Join(quoteNames(names), ", ")+" do not run", strings.Replace(hooksRemedy, " it ", " them ", 1))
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
		add("these keys are not used: "+strings.Join(quoteNames(others), ", "), "docs/configuration.md lists mentask's own settings")
	}
	return all
}

// unusedRules adds the allow rules, and the ask and deny rules about one agent or
// skill.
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
			add("the allow rules are not used ("+firstFew(named)+")",
				"to keep them, put this under [permissions] in config.toml: allow = ["+strings.Join(slices.Compact(ours), ", ")+"]")
		default:
			add("the "+effect+" rules "+firstFew(named)+" do not hold", `a rule names a whole tool, "delegate" or "skill"; one skill can have disable-model-invocation`)
		}
	}
}

// unusedFiles lists the set-up files of other agents in a folder, and ours that are
// in the wrong place.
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
			all = append(all, Unused{"not read: " + firstFew(found), group.remedy})
		}
	}
	return all
}

// inUse reports whether a file is read after all, through an import or a link.
func (c *collection) inUse(path string) bool {
	target, err := filepath.EvalSymlinks(path)
	if err != nil || c.seen[target] || strings.EqualFold(filepath.Base(path), "README.md") {
		return true
	}
	return slices.ContainsFunc(c.setupDirs("skills", true), func(p setupDir) bool {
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
	return []Unused{{p.show(path) + ": the MCP servers " + strings.Join(quoteNames(names), ", ") + " are not read from there", serversRemedy}}
}

func quoteNames(names []string) []string {
	for i, name := range names {
		names[i] = quoteName(name)
	}
	return names
}

// firstFew names the first few of a list, and counts the rest.
func firstFew(names []string) string {
	const named = 3
	if len(names) <= named {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
}
