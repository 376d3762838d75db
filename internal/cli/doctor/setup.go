package doctor

import (
	"fmt"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/builtin/project"
)

// setup counts the skills, commands and agents, and names whatever was found and is not used.
func setup(session *app.Session) []Finding {
	p := session.Project()
	all := []Finding{{Check: "setup", Status: OK, Detail: fmt.Sprintf("skills: %d, commands: %d, agents: %d",
		len(p.Definitions(project.Skill)), len(p.Definitions(project.Command)), len(p.Agents()))}}
	for _, fault := range p.Faults() {
		all = append(all, Finding{Check: "setup", Status: Warning, Detail: fault, Remedy: "mend that; docs/setup.md gives the form of each file"})
	}
	for _, u := range p.Unused() {
		all = append(all, Finding{Check: "setup", Status: Warning, Detail: u.What, Remedy: u.Remedy})
	}
	return all
}
