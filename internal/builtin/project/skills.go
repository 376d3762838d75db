package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// Skill is an Agent Skill: a folder with a SKILL.md.
type Skill struct {
	// Name is that of the folder.
	Name, Description string
	source
}

// Skills lists the skills. The workspace's hide the user's of the same name,
// but only once it is trusted.
func (p *Project) Skills() []Skill {
	d := p.opts.Dirs
	own := d.UserSkills()
	project := []string{d.Project("skills"), filepath.Join(d.Workspace, ".agents", "skills"), filepath.Join(d.Workspace, ".claude", "skills")}
	dirs := slices.Concat(own, project)
	if p.opts.Trusted() {
		dirs = slices.Concat(project, own)
	}
	var skills []Skill
	seen := map[string]bool{}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // most of these folders do not exist
		for _, e := range entries {
			if seen[e.Name()] {
				continue
			}
			f, ok := p.read(anyCase(filepath.Join(dir, e.Name()), "SKILL.md"), slices.Contains(own, dir))
			if !ok {
				continue
			}
			skill, err := parseSkill(e.Name(), f)
			if err != nil {
				p.opts.Warn(fmt.Sprintf("%s was left out: %v", d.Show(f.path), err))
				continue
			}
			skills, seen[e.Name()] = append(skills, skill), true
		}
	}
	return skills
}

func parseSkill(name string, f source) (Skill, error) {
	if plainName(name) != name {
		return Skill{}, errors.New("name its folder with letters, digits and hyphens")
	}
	rest, opens := strings.CutPrefix(strings.TrimSpace(f.text), "---")
	front, body, closes := strings.Cut(rest, "\n---")
	if !opens || !closes {
		return Skill{}, errors.New("it must start with front matter between two lines of ---")
	}
	var meta struct{ Description string }
	if yaml.Unmarshal([]byte(front), &meta) != nil {
		// People write "description: Use when: …", which YAML forbids.
		_, line, _ := strings.Cut(front, "\ndescription:")
		meta.Description, _, _ = strings.Cut(line, "\n")
	}
	description := strings.Join(strings.Fields(meta.Description), " ")
	if description == "" {
		return Skill{}, errors.New("its front matter needs a description")
	}
	f.text = body
	return Skill{name, fmt.Sprintf("%.1024s", description), f}, nil
}

func (p *Project) skillList() string {
	skills := p.Skills()
	if len(skills) == 0 {
		return ""
	}
	list := "Skills; when one fits the task, load it with `skill` first:"
	for i, s := range skills {
		if len(list) > limits.SkillListBytes {
			return list + fmt.Sprintf("\n[%d more can be searched with `find_tools`]", len(skills)-i)
		}
		if list += "\n- " + s.Name; !s.own && !p.opts.Trusted() {
			list += " (from an untrusted folder)"
		}
		list += ": " + s.Description
	}
	return list
}

// Skill returns a skill's instructions as the model is to read them.
func (p *Project) Skill(name string) (string, error) {
	var names []string
	for _, s := range p.Skills() {
		if s.Name == name {
			return p.section("skill", s.source) + "\nPaths in it are relative to " + filepath.Dir(s.path) + ".", nil
		}
		names = append(names, s.Name)
	}
	return "", fmt.Errorf("there is no skill named %q; the skills are %q", name, names)
}

type skillInput struct {
	Name string `json:"name"`
}

func (p *Project) skillTool() tools.Tool {
	t := tools.New("skill", "Load a skill's instructions.",
		func(context.Context, *tools.Call, skillInput) (trust.Access, error) { return trust.Access{}, nil },
		func(_ context.Context, _ *tools.Call, in skillInput) (tools.Result, error) {
			text, err := p.Skill(in.Name)
			return tools.Result{Content: text}, err
		})
	t.Title, t.Subject, t.Kind, t.Parallel = "Skill", []string{"name"}, "fetch", true
	return t
}
