package classifier

import "strings"

// readIntents notes what the clauses ask for.
func (p *prompt) readIntents() {
	inQuestion := false
	for _, c := range p.clauses {
		head, wished := opening(c.text)
		in := find(head)
		// In "how do we parse and store it?" the second verb is no order.
		goesOn := inQuestion && c.joined && !wished && (c.asked || !p.refersBack(head))
		switch {
		case leads(head, explain) && (!c.joined || wished || p.work || p.question || len(p.clauses) > 2) || in.hasUnspaced(explain):
			p.question, inQuestion = true, true
		case leads(head, handsOff):
		case in.hasUnspaced(order) && !in.hasUnspaced(meaning),
			leads(head, command, tweak, change, construct, sweep) && !goesOn && (wished || !leads(head, asking)),
			wished && head != " " && !leads(head, asking) && !in.has(explain) && !in.has(meaning),
			!goesOn && !leads(head, asking) && (!c.asked || !p.has(asking)) && in.has(order) && !in.has(explain):
			p.work, inQuestion = true, false
			p.heads = append(p.heads, head)
		case c.asked || leads(head, asking) && !c.joined || in.has(askingMark) || wished && head != " ":
			p.question, inQuestion = true, true
		default:
			inQuestion = inQuestion && c.joined
		}
	}
}

// refersBack recognises an order that follows a question: "explain it and fix it".
func (p *prompt) refersBack(head string) bool {
	return leads(head, tweak, change, construct) && !p.has(opinion)
}

// opening strips what comes before the verb, and reports whether that was a wish
// such as "could you".
func opening(text string) (head string, wished bool) {
	for {
		if rest, ok := cutLead(text, polite); ok {
			text, wished = rest, true
		} else if text, ok = cutLead(text, filler, greeting); !ok {
			return text, wished
		}
	}
}

// worded reports whether the prompt has the words of a question. A question mark
// alone may end a polite request in a language that has no cues.
func (p *prompt) worded() bool { return p.has(asking) || p.has(askingMark) || p.has(explain) }

// vague reports whether the prompt has no cue and names nothing. The model would
// then go by its length alone.
func (p *prompt) vague() bool {
	return len(p.found) == 0 && !p.precise && !p.failure && !strings.ContainsFunc(p.text, func(r rune) bool { return r < 'a' && r != ' ' || r > 'z' })
}

// steps counts the orders in a prompt. If it has two known orders, every other
// clause counts as one too, unless it starts with a file name or a number.
func (p *prompt) steps() (n int) {
	if len(p.heads) < 2 {
		return len(p.heads)
	}
	for _, c := range p.clauses {
		head, _ := opening(c.text)
		if first, _, _ := strings.Cut(head[1:], " "); first != "" && !strings.ContainsAny(first, "._/0123456789") {
			n++
		}
	}
	return n
}
