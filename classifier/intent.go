package classifier

// intents says what the clauses of a prompt ask for.
type intents struct{ work, question bool }

func (p *prompt) intents() (all intents) {
	inQuestion := false
	for _, c := range p.clauses {
		head, wished := opening(c.text)
		in := find(head)
		// In "how do we parse and store it?" the second verb is no order.
		goesOn := inQuestion && c.joined && !wished && (c.asked || !p.refersBack(head))
		switch {
		case leads(head, explain) || in.hasUnspaced(explain):
			all.question, inQuestion = true, true
		case leads(head, handsOff):
		case in.hasUnspaced(order) && !in.hasUnspaced(meaning),
			leads(head, command, tweak, change, construct, sweep) && !goesOn && (wished || !leads(head, asking)),
			wished && head != " " && !leads(head, asking) && !in.has(explain) && !in.has(meaning),
			!c.asked && !goesOn && !leads(head, asking) && in.has(order) && !in.has(explain):
			all.work, inQuestion = true, false
			p.requests++
			p.heads = append(p.heads, head)
		case c.asked || leads(head, asking) && !c.joined || in.has(askingMark) || wished && head != " ":
			all.question, inQuestion = true, true
		default:
			inQuestion = inQuestion && c.joined
		}
	}
	return all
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

// leads reports whether the first request has a verb of the class. Where the verb
// does not come first, as in German or Japanese, it is looked for in the whole clause.
func (p *prompt) leads(c class) bool {
	if len(p.heads) == 0 {
		return false
	}
	head := p.heads[0]
	if leads(head, command, tweak, change, construct, sweep) {
		return leads(head, c)
	}
	return find(head).has(c)
}
