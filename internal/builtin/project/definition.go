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

	"github.com/mentask-go/mentask/internal/limits"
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
	// Hint describes the arguments, for the "/" menu.
	Name, Description, Hint string
	// Model is the model's name as the file spells it. It is empty in an untrusted
	// folder.
	Model string
	// UserOnly keeps a skill from the model, and ModelOnly out of the "/" menu.
	UserOnly, ModelOnly bool
	// Allow are the rules that hold while the user runs a skill or command, once
	// it is approved. Deny are the patterns of the tools that it may not use.
	Allow, Deny []string
	// Tools, unless nil, are the patterns of the only tools that an agent may use.
	Tools []string

	// source holds the text after the front matter, and fullText the whole file.
	source
	fullText string
	ignored  []ignoredSetting
}

// ignoredSetting is a key of the front matter, or one item of its list, that has no effect.
type ignoredSetting struct {
	field
	// item is empty if the whole key is ignored.
	item string
}

// Path is the definition's file.
func (d Definition) Path() string { return d.path }

// setupDir is a folder of definitions or rules. The paths in a rule start at base.
type setupDir struct {
	dir, base string
	fromUser  bool
}

// setupDirs lists the folders of one name, such as "skills", in order of precedence.
// The project's go from the nearest outwards. They come before the user's if
// projectFirst.
func (p *Project) setupDirs(name string, projectFirst bool) []setupDir {
	d := p.opts.Dirs
	var user, project []setupDir
	for _, dir := range []string{d.Config, filepath.Join(d.Home, ".agents"), filepath.Join(d.Home, ".claude")} {
		user = append(user, setupDir{filepath.Join(dir, name), d.Workspace, true})
	}
	for _, base := range slices.Backward(p.folders()) {
		for _, holder := range []string{".mentask", ".agents", ".claude"} {
			if base != d.Home || holder == ".mentask" {
				project = append(project, setupDir{filepath.Join(base, holder, name), base, false})
			}
		}
	}
	if projectFirst {
		return slices.Concat(project, user)
	}
	return slices.Concat(user, project)
}

// Definitions lists the definitions of one kind. Once the workspace is trusted, its
// definitions replace the user's of the same name.
func (p *Project) Definitions(kind Kind) []Definition {
	all, _ := p.definitions(kind)
	return all
}

func (p *Project) definitions(kind Kind) (all []Definition, hidden []Unused) {
	byName, trusted := map[string]Definition{}, p.opts.Trusted()
	for _, folder := range p.setupDirs(string(kind)+"s", trusted) {
		for _, path := range p.definitionFiles(kind, folder.dir) {
			f, ok := p.read(path, folder.fromUser)
			if !ok {
				continue
			}
			d, err := parseDefinition(kind, path[len(folder.dir)+1:], f)
			if !d.fromUser && !trusted {
				d.Model = ""
			}
			switch winner, taken := byName[strings.ToLower(d.Name)]; {
			case err != nil:
				p.opts.Warn(fmt.Sprintf("%s was left out: %v", p.show(path), err))
			case !taken:
				all, byName[strings.ToLower(d.Name)] = append(all, d), d
			case winner.fullText != d.fullText:
				hidden = append(hidden, p.shadowedBy(d, p.show(winner.path)))
			}
		}
	}
	return all, hidden
}

func (p *Project) definitionFiles(kind Kind, dir string) (files []string) {
	if kind != Skill {
		return p.markdownBelow(dir)
	}
	entries, _ := os.ReadDir(dir) // most of these folders do not exist
	for _, e := range entries {
		files = append(files, findAnyCase(filepath.Join(dir, e.Name()), "SKILL.md"))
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
		} else if d.fromUser && !all[i].fromUser && !p.opts.Trusted() {
			all[i] = d
		}
	}
	return all
}

// parseDefinition reads a definition. Rel is its file's path within the folder of
// its kind.
func parseDefinition(kind Kind, rel string, f source) (Definition, error) {
	d := Definition{Kind: kind, source: f, fullText: f.text}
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
	case quoteName(d.Name) != d.Name:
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
		d.Description = f.freeText() + d.Description
	case name == "whentouse":
		d.Description += " " + f.freeText()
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
		d.Hint = f.freeText()
	case !isAgent && name == "disablemodelinvocation":
		d.UserOnly = f.isTrue()
	case !isAgent && (name == "userinvocable" || name == "userinvokable"):
		d.ModelOnly = !f.isTrue()
	case slices.Contains([]string{"name", "license", "metadata", "version", "author", "compatibility", "tags"}, name): // these only describe
	default:
		d.ignored = append(d.ignored, ignoredSetting{field: f})
	}
}

// translate converts each item of a list to our names, and records those that have
// none.
func (d *Definition) translate(f field, by func(string) ([]string, bool)) []string {
	all := []string{}
	for _, item := range f.list() {
		ours, exact := by(item)
		if all = append(all, ours...); !exact {
			d.ignored = append(d.ignored, ignoredSetting{f, item})
		}
	}
	return all
}
