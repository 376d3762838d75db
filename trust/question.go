package trust

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
)

// askUser returns nil for a yes, and saves the trust and the rules that come with it.
func (g *Gate) askUser(ctx context.Context, ask Asker, j *judgement) error {
	q := Question{Request: j.req, Reason: j.reasons(), TrustFolder: j.untrusted}
	var always []savedRule
	if g.opts.Store != nil && !j.noAlways {
		always = j.remedies()
	}
	// For saved code, save one rule bound to its digest instead of rules that other code could use too.
	if digest := j.req.Access.Digest; digest != "" && len(always) > 0 {
		isRisky := slices.ContainsFunc(always, func(r savedRule) bool { return r.Risky })
		always = []savedRule{{Allow: rule.Exactly(rule.Tool, j.req.Tool).String(), Risky: isRisky, Digest: digest}}
	}
	for _, r := range always {
		q.Rules = append(q.Rules, r.Allow)
	}
	answer, err := ask(ctx, q)
	switch {
	case ctx.Err() != nil:
		return errInterrupted
	case err != nil:
		return fmt.Errorf("%w: the user could not be asked: %w", ErrRefused, err)
	case !answer.Allow && answer.Instructions != "":
		return fmt.Errorf("%w by the user, who says: %s", ErrRefused, answer.Instructions)
	case !answer.Allow:
		return fmt.Errorf("%w by the user. Do not try another way to do the same; ask what they would like instead", ErrRefused)
	}
	if j.untrusted {
		err = g.opts.Store.Trust()
	}
	if answer.Always && len(always) > 0 {
		err = errors.Join(err, g.opts.Store.saveRules(always))
	}
	return err
}

// reasons says why the call needs a yes.
func (j *judgement) reasons() string {
	const most = 5
	var all []string
	for _, c := range j.concerns {
		if !slices.Contains(all, c.reason) && len(all) <= most {
			all = append(all, c.reason)
		}
	}
	if len(all) > most {
		all[most] = "and more"
	}
	return strings.Join(all, "; ")
}

// remedies are the narrowest allow rules that lift every concern, if rules can.
func (j *judgement) remedies() []savedRule {
	var all []savedRule
	at := map[string]int{}
	for _, c := range j.concerns {
		if c.remedy.Pattern == "" {
			return nil
		}
		text := c.remedy.String()
		if _, seen := at[text]; !seen {
			at[text], all = len(all), append(all, savedRule{Allow: text, Sandbox: j.forSandbox[c]})
		}
		all[at[text]].Risky = all[at[text]].Risky || c.level >= risky && !all[at[text]].Sandbox
	}
	return all
}

// nobodyToAsk returns a refusal that tells the user how to allow the call.
func (j *judgement) nobodyToAsk() error {
	var ways []string
	switch worst := slices.MaxFunc(j.concerns, func(a, b concern) int { return cmp.Compare(a.level, b.level) }); {
	case worst.level == mustAsk:
	case worst.level == risky || j.mode == Auto:
		ways = append(ways, "pass --mode full")
	default:
		ways = append(ways, "pass --mode auto")
	}
	if remedies := j.remedies(); len(remedies) > 0 {
		var quoted []string
		for _, r := range remedies {
			quoted = append(quoted, fmt.Sprintf("%q", r.Allow))
		}
		ways = append(ways, fmt.Sprintf("add allow = [%s] under [permissions] in %s", strings.Join(quoted, ", "), j.dirs.Show(j.dirs.UserConfig())))
	}
	if len(ways) == 0 {
		ways = []string{"run mentask in a terminal and approve it there"}
	}
	return fmt.Errorf("%w: this needs approval (%s) and there is nobody to ask. To allow it, the user can %s", ErrRefused, j.reasons(), strings.Join(ways, ", or "))
}
