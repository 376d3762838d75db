// Package classifier gives a prompt its level, locally and in well under a
// millisecond. A level sets the guidance that a model gets, never its permissions.
//
// Rules find out what each clause asks for, from the words in cues.txt. A small
// linear model then weighs those findings together with the prompt's own words.
// Mistaking work for a question is the costly error, so L0 needs more evidence
// than any other level.
package classifier

import (
	"cmp"
	"strings"
)

// Verdict is a level with the reason for it.
type Verdict struct {
	// Level is "L0" (an inquiry), "L1" (one small edit, lookup or command), "L2"
	// (a feature, or a bug that needs research) or "L3" (a migration or redesign).
	Level  string `json:"level"`
	Reason string `json:"reason"`
	// Unsure is set when the level is L2 because no level is likely.
	Unsure bool `json:"-"`
	// Continues is set for a prompt that approves, or goes on with, the turn before.
	Continues bool `json:"-"`
}

// Classify gives a prompt its level. Last is the level of the turn before, if any.
func Classify(prompt, last string) Verdict {
	p := read(prompt)
	switch {
	case p.only(goOn):
		return Verdict{Level: cmp.Or(last, "L2"), Reason: "goes on with the last request", Continues: last != ""}
	case p.only(goOn, consent):
		return Verdict{Level: max(last, "L2"), Reason: "agrees to what was proposed", Continues: last != ""}
	case p.only(goOn, consent, greeting):
		return Verdict{Level: "L0", Reason: "asks for nothing"}
	}
	verdict := p.decide(trained.probabilities(p.features()))
	verdict.Continues = last != "" && !p.question && p.opensWithConsent()
	return verdict
}

// opensWithConsent recognises "looks good, go ahead with the migration".
func (p *prompt) opensWithConsent() bool {
	if len(p.clauses) == 0 {
		return false
	}
	first := prompt{text: p.clauses[0].text}
	if first.only(goOn, consent) && !leads(first.text, filler) {
		return true
	}
	head, _ := opening(first.text)
	rest, ok := cutLead(head, goOn, consent)
	return ok && (strings.HasPrefix(rest, " with ") || strings.HasPrefix(rest, " from "))
}

// decide turns the probabilities of the four levels into a verdict.
func (p *prompt) decide(probs [levels]float64) Verdict {
	const (
		likely = 0.5
		// A prompt with this many orders is not L1, however small each is.
		manySteps = 4
		// The probability that L0 needs where the rules found the words of a question,
		// found at most a question mark, or found an order.
		asked, unmarked, ordered = 0.68, 0.87, 0.97
	)
	unsure := Verdict{Level: "L2", Reason: "no clear cue", Unsure: true}
	switch {
	case !p.work && p.question && p.has(lookup) && !p.has(meaning) && !p.has(opinion) && p.words <= 16:
		return Verdict{Level: "L1", Reason: "a lookup"}
	case !p.work && p.question && p.has(handsOff), probs[0] >= ordered, !p.work && probs[0] >= unmarked, !p.work && p.question && p.worded() && probs[0] >= asked:
		return Verdict{Level: "L0", Reason: "a question, with no change asked for"}
	case p.vague():
		return unsure
	case probs[1] > max(probs[2], probs[3]) && p.steps() >= manySteps:
		return Verdict{Level: "L2", Reason: "work of several steps"}
	case probs[1] > max(probs[2], probs[3]) && probs[0]+probs[1] >= likely:
		return Verdict{Level: "L1", Reason: "one small edit, lookup or command"}
	case probs[3] > max(probs[0], probs[1], probs[2]) && probs[3] >= likely*0.9:
		return Verdict{Level: "L3", Reason: "a change across the system"}
	case probs[2] < likely:
		return unsure
	case p.has(research) || p.failure:
		return Verdict{Level: "L2", Reason: "a problem that needs research"}
	}
	return Verdict{Level: "L2", Reason: "work of several steps"}
}
