package project

import "slices"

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
