package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// offer returns what the user must approve before a definition runs commands or
// widens rights. It reports false if there is nothing to approve.
func (p *Project) offer(d Definition) (config.Offer, bool) {
	commands := d.inlineCommands()
	if len(commands)+len(d.Allow) == 0 {
		return config.Offer{}, false
	}
	// The user's own file needs no approval, unless it lies where the agent can edit
	// without asking.
	if target := paths.Real("/", d.path); d.fromUser && (!paths.Within(p.opts.Dirs.Workspace, target) || p.opts.Dirs.IsProtected(target)) {
		return config.Offer{}, false
	}
	// The approval screen shows what follows the first blank line, and a diff of the
	// whole text.
	lines := []string{"# " + p.show(d.path) + strings.ReplaceAll("\n"+d.fullText, "\n", "\n| ") + "\n"}
	for _, command := range commands {
		lines = append(lines, "runs: "+command)
	}
	if len(d.Allow) > 0 {
		lines = append(lines, "allows unasked: "+strings.Join(d.Allow, ", "))
	}
	script := d.expandFolders(strings.Join(commands, "\n"), p.root)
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
