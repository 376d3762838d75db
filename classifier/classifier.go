// Package classifier gives a prompt its level, locally and in well under a
// millisecond. A level sets the guidance that a model gets, never its permissions.
//
// It reads cues, which are listed in cues.txt: first whether any clause asks for
// work, then how large that work is. Mistaking work for a question is the costly
// error, so a prompt is an inquiry only when no clause asks for anything else.
package classifier

import "cmp"

// Verdict is a level with the reason for it.
type Verdict struct {
	// Level is "L0" (an inquiry), "L1" (one small edit, lookup or command), "L2"
	// (a feature, or a bug that needs research) or "L3" (a migration or redesign).
	Level  string `json:"level"`
	Reason string `json:"reason"`
	// Unsure is set when the level is L2 for want of any cue.
	Unsure bool `json:"-"`
}

// Classify gives a prompt its level. Last is that of the turn before, if any.
func Classify(prompt, last string) Verdict {
	p := read(prompt)
	switch {
	case p.only(goOn):
		return Verdict{Level: cmp.Or(last, "L2"), Reason: "goes on with the last request"}
	case p.only(goOn, consent):
		return Verdict{Level: max(last, "L2"), Reason: "agrees to what was proposed"}
	case p.only(goOn, consent, greeting):
		return Verdict{Level: "L0", Reason: "asks for nothing"}
	}

	asks := p.intents()
	switch {
	case asks.work:
		return p.size()
	case asks.question && p.isLookup():
		return Verdict{Level: "L1", Reason: "a lookup"}
	case asks.question && p.failure && !p.has(meaning) && !p.has(handsOff):
		return Verdict{Level: "L2", Reason: "a failure to look into"}
	case asks.question || p.has(handsOff):
		return Verdict{Level: "L0", Reason: "a question, with no change asked for"}
	}
	return p.size()
}

// isLookup reports whether a question wants one fact from the workspace.
func (p *prompt) isLookup() bool {
	return p.has(lookup) && !p.has(meaning) && !p.has(opinion) && p.words <= 16
}

// size weighs the cues of a request for work.
func (p *prompt) size() Verdict {
	wide := 2*min(p.count(overhaul), 2) + min(p.count(everywhere), 2) + min(p.count(system), 2)
	if p.has(everywhere) && p.has(sweep) || p.has(sweep) && p.has(system) {
		wide++
	}
	if p.words > 25 && wide > 0 {
		wide++
	}

	// Above zero, it is one small thing.
	small := 2*min(p.count(trifle), 2) - 2*min(p.count(research), 2) - min(p.count(feature), 2) - p.count(everywhere)
	if p.leads(command) {
		small += 3
	} else if p.leads(tweak) {
		small += 2
	} else if p.leads(construct) {
		small -= 2
	}
	if p.precise {
		small++
	}
	if p.failure {
		small -= 2
	}
	small -= max(p.requests-1, 0) + p.words/22

	switch {
	case wide >= 3 && (small < 3 || wide >= 5), wide == 2 && p.has(overhaul) && p.has(shift) && small <= 0:
		return Verdict{Level: "L3", Reason: "a change across the system"}
	case small > 0:
		return Verdict{Level: "L1", Reason: "one small edit, lookup or command"}
	case p.has(research) || p.failure:
		return Verdict{Level: "L2", Reason: "a problem that needs research"}
	case small < 0:
		return Verdict{Level: "L2", Reason: "work of several steps"}
	}
	return Verdict{Level: "L2", Reason: "no clear cue", Unsure: true}
}
