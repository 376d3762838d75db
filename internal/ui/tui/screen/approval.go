package screen

import (
	"strings"

	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/trust"
)

// InsteadTitle asks for the instructions that may go with a no.
const InsteadTitle = "What should it do instead? Enter skips this."

// Choices lists the answers to a question, each named by its letter.
func Choices(q trust.Question) []Item {
	choices := []Item{{"y", "yes, once"}}
	if q.TrustFolder {
		choices[0].About = "yes, and trust this folder"
	}
	switch rules := termtext.Reveal(strings.Join(q.Rules, ", ")); {
	case rules != "" && q.Access.Digest != "":
		choices = append(choices, Item{"a", "always, until " + rules + " changes"})
	case rules != "":
		choices = append(choices, Item{"a", "always: saves " + rules})
	}
	return append(choices, Item{"n", "no, or say what to do instead"})
}

// YesOrNo returns the choices of a yes-or-no question, for [Screen.Letter].
func YesOrNo() []Item { return []Item{{"y", "yes"}, {"n", "no"}} }
