package project

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Kind is what a [Definition] defines.
type Kind string

// The kinds. Each is kept in folders named after it, such as "skills".
const (
	Skill   Kind = "skill"
	Command Kind = "command"
	Agent   Kind = "agent"
)

// Definition is a skill, a custom command or a custom agent: a Markdown file
// with front matter.
type Definition struct {
	Kind Kind
	// Hint names the arguments for a menu.
	Name, Description, Hint string
	// Model is as it was written. It is empty in an untrusted folder.
	Model string
	// UserOnly keeps a skill from the model, and ModelOnly out of the "/" menu.
	UserOnly, ModelOnly bool
	// Allow are the rules that hold while the user runs a skill or command, once
	// it is approved. Deny are the patterns of the tools that it may not use.
	Allow, Deny []string
	// Tools, unless nil, are the patterns of the only tools that an agent may use.
	Tools []string

	// source holds the text after the front matter, and whole that of the file.
	source
	whole string
	// ignored are the keys and tool names that mean nothing here.
	ignored []string
}

// Path is the definition's file.
func (d Definition) Path() string { return d.path }

// place is a folder of definitions or rules. The paths in a rule start at base.
type place struct {
	dir, base string
	own       bool
}

// places lists the folders of one name, the one that wins first: the nearest of
// the project's if projectFirst, and otherwise the user's.
func (p *Project) places(name string, projectFirst bool) []place {
	d := p.opts.Dirs
	var own, project []place
	for _, dir := range []string{d.Config, filepath.Join(d.Home, ".agents"), filepath.Join(d.Home, ".claude")} {
		own = append(own, place{filepath.Join(dir, name), d.Workspace, true})
	}
	for _, base := range slices.Backward(p.folders()) {
		for _, holder := range []string{".mentask", ".agents", ".claude"} {
			if base != d.Home || holder == ".mentask" {
				project = append(project, place{filepath.Join(base, holder, name), base, false})
			}
		}
	}
	if projectFirst {
		return slices.Concat(project, own)
	}
	return slices.Concat(own, project)
}

// Definitions lists those of one kind. The workspace's hide the user's of the
// same name, but only once it is trusted.
func (p *Project) Definitions(kind Kind) []Definition {
	all, _ := p.definitions(kind)
	return all
}

func (p *Project) definitions(kind Kind) (all []Definition, hidden []Unused) {
	byName, trusted := map[string]Definition{}, p.opts.Trusted()
	for _, place := range p.places(string(kind)+"s", trusted) {
		for _, path := range p.filesOf(kind, place.dir) {
			f, ok := p.read(path, place.own)
			if !ok {
				continue
			}
			d, err := parseDefinition(kind, path[len(place.dir)+1:], f)
			if !d.own && !trusted {
				d.Model = ""
			}
			switch winner, taken := byName[strings.ToLower(d.Name)]; {
			case err != nil:
				p.opts.Warn(fmt.Sprintf("%s was left out: %v", p.show(path), err))
			case !taken:
				all, byName[strings.ToLower(d.Name)] = append(all, d), d
			case winner.whole != d.whole:
				hidden = append(hidden, p.hiddenBy(d, p.show(winner.path)))
			}
		}
	}
	return all, hidden
}

func (p *Project) filesOf(kind Kind, dir string) (files []string) {
	if kind != Skill {
		return p.markdownBelow(dir)
	}
	entries, _ := os.ReadDir(dir) // most of these folders do not exist
	for _, e := range entries {
		files = append(files, anyCase(filepath.Join(dir, e.Name()), "SKILL.md"))
	}
	return files
}

// Find returns the definition with a name, in any letter case.
func Find(all []Definition, name string) (Definition, bool) {
	if i := slices.IndexFunc(all, func(d Definition) bool { return strings.EqualFold(d.Name, name) }); i >= 0 {
		return all[i], true
	}
	return Definition{}, false
}

// Invocable lists what the user can type after a "/": skills, then commands.
func (p *Project) Invocable() []Definition {
	all := slices.DeleteFunc(p.Definitions(Skill), func(d Definition) bool { return d.ModelOnly })
	for _, d := range p.Definitions(Command) {
		if i := slices.IndexFunc(all, func(skill Definition) bool { return strings.EqualFold(skill.Name, d.Name) }); i < 0 {
			all = append(all, d)
		} else if d.own && !all[i].own && !p.opts.Trusted() {
			all[i] = d
		}
	}
	return all
}

// parseDefinition is given the file's path from the folder of its kind.
func parseDefinition(kind Kind, rel string, f source) (Definition, error) {
	d := Definition{Kind: kind, source: f, whole: f.text}
	switch stem := strings.TrimSuffix(rel, filepath.Ext(rel)); kind {
	case Skill:
		d.Name = filepath.Dir(rel)
	case Command:
		d.Name = strings.ReplaceAll(stem, "/", ":")
	case Agent:
		d.Name = filepath.Base(stem)
	}
	fields, body, found := splitFrontMatter(f.text)
	d.text = body
	for _, field := range fields {
		d.set(field)
	}
	if kind == Command && d.Description == "" {
		first, _, _ := strings.Cut(strings.TrimSpace(body), "\n")
		d.Description = strings.TrimLeft(first, "# ")
	}
	d.Description = fmt.Sprintf("%.*s", limits.DescriptionRunes, strings.TrimSpace(d.Description))
	switch {
	case plainName(d.Name) != d.Name:
		return d, errors.New("name it with letters, digits and hyphens")
	case !found && kind != Command:
		return d, errors.New("it must start with front matter between two lines of ---")
	case d.Description == "":
		return d, errors.New("its front matter needs a description")
	}
	return d, nil
}

func (d *Definition) set(f field) {
	switch name, isAgent := f.name(), d.Kind == Agent; {
	case name == "description":
		d.Description = f.prose() + d.Description
	case name == "whentouse":
		d.Description += " " + f.prose()
	case name == "model":
		if !strings.EqualFold(f.word(), "inherit") {
			d.Model = f.word()
		}
	case name == "disallowedtools":
		d.Deny = d.translate(f, toolPatterns)
	case isAgent && name == "name":
		d.Name = cmp.Or(strings.Join(strings.FieldsFunc(f.word(), unicode.IsSpace), "-"), d.Name)
	case isAgent && name == "tools":
		if strings.TrimSpace(f.raw) != "" {
			d.Tools = d.translate(f, toolPatterns)
		}
	case isAgent && name == "allowedtools": // an agent's rights are never wider than its caller's
		d.Tools = d.translate(f, toolPatterns)
	case !isAgent && name == "allowedtools":
		d.Allow = d.translate(f, allowRules)
	case !isAgent && name == "argumenthint":
		d.Hint = f.prose()
	case !isAgent && name == "disablemodelinvocation":
		d.UserOnly = f.isTrue()
	case !isAgent && (name == "userinvocable" || name == "userinvokable"):
		d.ModelOnly = !f.isTrue()
	case slices.Contains([]string{"name", "license", "metadata", "version", "author", "compatibility", "tags"}, name): // these only describe
	default:
		d.ignored = append(d.ignored, fmt.Sprintf("the key %q", f.key))
	}
}

func (d *Definition) translate(f field, by func(string) ([]string, bool)) []string {
	all := []string{}
	for _, item := range f.list() {
		ours, exact := by(item)
		if all = append(all, ours...); !exact {
			d.ignored = append(d.ignored, fmt.Sprintf("%q in %s", item, f.key))
		}
	}
	return all
}

// offer is what the user must approve before a workspace's definition runs
// commands or widens rights. It reports false if there is nothing to approve.
func (p *Project) offer(d Definition) (config.Offer, bool) {
	commands := d.inlineCommands()
	if len(commands)+len(d.Allow) == 0 {
		return config.Offer{}, false
	}
	// The user's own file needs none, unless it lies where the agent edits unasked.
	if target := paths.Real("/", d.path); d.own && (!paths.Within(p.opts.Dirs.Workspace, target) || p.opts.Dirs.IsProtected(target)) {
		return config.Offer{}, false
	}
	// A review shows what follows the first blank line, and a diff of the whole.
	lines := []string{"# " + p.show(d.path) + strings.ReplaceAll("\n"+d.whole, "\n", "\n| ") + "\n"}
	for _, command := range commands {
		lines = append(lines, "runs: "+command)
	}
	if len(d.Allow) > 0 {
		lines = append(lines, "allows unasked: "+strings.Join(d.Allow, ", "))
	}
	script := d.withFolders(strings.Join(commands, "\n"), p.root)
	item := config.CommandItem(p.opts.Dirs, string(d.Kind), d.Name, strings.Join(lines, "\n"), script)
	return config.Offer{Item: item, Summary: fmt.Sprintf("/%s: %.100s", d.Name, d.Description), Active: p.opts.Approved(item)}, true
}

// Offers lists the workspace's skills and commands that need approval.
func (p *Project) Offers() (offers []config.Offer) {
	for _, d := range slices.Concat(p.Definitions(Skill), p.Definitions(Command)) {
		if o, ok := p.offer(d); ok {
			offers = append(offers, o)
		}
	}
	return offers
}

// Approved reports whether a definition's commands may run and its allow rules hold.
func (p *Project) Approved(d Definition) bool {
	o, needed := p.offer(d)
	return !needed || o.Active
}

// listing is a line for each definition, under a heading, for the model.
func (p *Project) listing(heading string, all []Definition) string {
	if len(all) == 0 {
		return ""
	}
	for i, d := range all {
		if len(heading) > limits.SkillListBytes {
			return heading + fmt.Sprintf("\n[%d more can be searched with `find_tools`]", len(all)-i)
		}
		if heading += "\n- " + d.Name; !d.own && !p.opts.Trusted() {
			heading += " (from an untrusted folder)"
		}
		heading += ": " + d.Description
	}
	return heading
}

// Agents lists the custom agents. None takes the name of a built-in one.
func (p *Project) Agents() []Definition {
	return slices.DeleteFunc(p.Definitions(Agent), func(d Definition) bool { return builtInAgent(d.Name) })
}

func builtInAgent(name string) bool {
	return name == "explore" || name == "verify" || name == "general"
}

// AgentList tells the model of the custom agents.
func (p *Project) AgentList() string {
	return p.listing("Agents; when one fits a task, give its name as the kind of `delegate`:", p.Agents())
}

// AgentPrompt returns an agent's own instructions.
func (p *Project) AgentPrompt(d Definition) string { return p.section("agent", d.source) }
