package trust

import (
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/policy/shell"
)

// part is one part of a command line that is being judged. Where a check takes a *part,
// nil means that a tool names the path itself.
type part struct {
	shell.Part
	j *judgement
	// unsandboxed is set if the sandbox would stop what the part is asked to do.
	unsandboxed bool
	// scratch are paths in the sandbox's own /tmp. They are judged only if the line
	// runs outside the sandbox.
	scratch []shell.Path
}

func (p *part) String() string {
	const most = 120
	if len(p.Text) > most {
		return "`" + strings.ToValidUTF8(p.Text[:most], "") + "…`"
	}
	return "`" + p.Text + "`"
}

func (p *part) leavesSandbox() {
	if p != nil {
		p.unsandboxed = true
	}
}

func (p *part) allowed(l level) bool {
	return p.j.toolAllowed(l) || p.j.allowed(rule.Shell, l, func(r rule.Rule) bool { return r.Match(p.Text) })
}

// allowedExactly reports whether a rule with no wildcard allows the part, and
// so every path that it names.
func (p *part) allowedExactly() bool {
	return p != nil && p.j.allowed(rule.Shell, risky, func(r rule.Rule) bool {
		_, whole := r.Fixed()
		return whole && r.Match(p.Text)
	})
}

// remedy returns the narrowest allow rule for the part that is likely to match again, or
// the zero rule if there is none.
func (p *part) remedy() rule.Rule {
	r := rule.Exactly(rule.Shell, p.Text)
	if p.Family != "" {
		r = rule.Exactly(rule.Shell, p.Family)
		r.Pattern += " *"
	}
	// What an unknown word stands for can differ next time.
	if _, err := rule.Parse(r.String()); err != nil || p.Family == "" && len(p.Beginnings) > 0 || strings.Contains(r.Pattern, "\n") {
		return rule.Rule{}
	}
	return r
}

// subject names the part in a message about a line that has the given number of parts.
func (p *part) subject(parts int) string {
	if parts == 1 {
		return "it"
	}
	return p.String()
}

// exactRemedy is remedy for this exact command, not for its family.
func (p *part) exactRemedy() rule.Rule {
	alone := *p
	alone.Family = ""
	return alone.remedy()
}
