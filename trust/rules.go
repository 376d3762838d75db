package trust

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
)

// The values of [Rule.Effect].
const (
	effectAllow = "allow"
	effectAsk   = "ask"
	effectDeny  = "deny"
)

type parsedRule struct {
	rule.Rule
	effect, origin string
	// guard names the rule to [Options.Fired]: its effect, then its text as written.
	guard string
	// upTo is the highest level that an allow rule lifts.
	upTo level
	// opensSandbox is set if an allow rule also applies to what sandboxed commands do.
	opensSandbox bool
}

func (r parsedRule) cite() string {
	if r.origin == "" {
		return r.String()
	}
	return fmt.Sprintf("%s (%s)", r, r.origin)
}

func (j *judgement) loadRules() {
	if j.gate.opts.Rules != nil {
		for _, r := range j.gate.opts.Rules() {
			j.addRule(r, risky, true)
		}
	}
	if j.gate.opts.Store != nil {
		for _, saved := range j.gate.opts.Store.savedRules() {
			if saved.Digest == "" || saved.Digest == j.req.Access.Digest {
				j.addRule(saved.rule(), saved.upTo(), saved.Sandbox)
			}
		}
	}
}

// addRule skips an allow rule that it cannot read. Any other such rule refuses the call.
func (j *judgement) addRule(r Rule, upTo level, opensSandbox bool) {
	parsed, err := rule.Parse(r.Text)
	if err != nil || !slices.Contains([]string{effectAllow, effectAsk, effectDeny}, r.Effect) {
		if r.Effect != effectAllow {
			j.refuse("%w: the %s rule %q (%s) cannot be read, so nothing runs until it is mended", ErrRefused, r.Effect, r.Text, r.Origin)
		}
		return
	}
	added := parsedRule{parsed, r.Effect, r.Origin, r.Effect + " " + r.Text, upTo, opensSandbox}
	j.rules = append(j.rules, added)
	// Other agents write "git push:*" for "git push *". Pasted here, it must not forbid less.
	if start, ok := strings.CutSuffix(parsed.Pattern, ":*"); ok && parsed.Kind == rule.Shell && r.Effect != effectAllow {
		added.Pattern = start + " *"
		j.rules = append(j.rules, added)
	}
}

// forbid applies, in every mode, the deny and ask rules of one kind that match. The text
// what describes the act in the message.
func (j *judgement) forbid(kind rule.Kind, what string, matches func(rule.Rule) bool) {
	for _, r := range j.rules {
		switch {
		case r.Kind != kind || r.effect == effectAllow || !matches(r.Rule):
		case r.effect == effectDeny:
			// A deny rule's refusal is the more useful one: no mode lifts it.
			j.refusal = fmt.Errorf("%w: %s is denied by the rule %s. Do not try another way to do the same", ErrRefused, what, r.cite())
			j.refusing = append(j.refusing, r.guard)
		default:
			j.raiseFor(r.guard, concern{level: mustAsk, reason: fmt.Sprintf("%s matches the ask rule %s", what, r.cite())})
		}
	}
}

// allowed reports whether an allow rule of one kind lifts a concern of that level.
func (j *judgement) allowed(kind rule.Kind, l level, matches func(rule.Rule) bool) bool {
	// Readonly mode refuses and does not ask, so there is no question to lift.
	return j.mode != ReadOnly && slices.ContainsFunc(j.rules, func(r parsedRule) bool {
		return r.effect == effectAllow && r.Kind == kind && l <= r.upTo && matches(r.Rule)
	})
}

func (j *judgement) toolAllowed(l level) bool {
	return j.allowed(rule.Tool, l, func(r rule.Rule) bool { return r.Match(j.req.Tool) })
}

func matchFold(r rule.Rule, text string) bool {
	r.Pattern = strings.ToLower(r.Pattern)
	return r.Match(strings.ToLower(text))
}
