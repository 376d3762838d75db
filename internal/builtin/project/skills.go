package project

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// Skills lists the skills that the model may load.
func (p *Project) Skills() []Definition {
	return slices.DeleteFunc(p.Definitions(Skill), func(d Definition) bool { return d.UserOnly })
}

type skillInput struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments,omitempty"`
}

func (p *Project) skillTool() tools.Tool {
	t := tools.New("skill", "Load a skill.",
		func(context.Context, *tools.Call, skillInput) (trust.Access, error) { return trust.Access{}, nil }, p.loadSkill)
	t.Title, t.Subject, t.Kind, t.Parallel = "Skill", []string{"name"}, "fetch", true
	return t
}

// loadSkill widens no rights: the skill's commands pass the gate as the model's own.
func (p *Project) loadSkill(ctx context.Context, call *tools.Call, in skillInput) (tools.Result, error) {
	d, ok := Find(p.Definitions(Skill), in.Name)
	if !ok {
		var names []string
		for _, s := range p.Skills() {
			names = append(names, s.Name)
		}
		return tools.Result{}, fmt.Errorf("there is no skill named %q; the skills are %q", in.Name, names)
	}
	if d.UserOnly {
		return tools.Result{}, fmt.Errorf("only the user can run the skill %s, by typing /%[1]s", d.Name)
	}
	e := p.Expand(d, in.Arguments, func(command string) string {
		args, _ := json.Marshal(map[string]string{"command": command}) // strings always encode
		return call.Invoke(ctx, "run_shell_command", args).Content
	})
	return tools.Result{Content: strings.TrimSpace(e.Text + "\n" + e.Output)}, nil
}
