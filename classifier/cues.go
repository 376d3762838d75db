package classifier

import (
	_ "embed" // for the cues
	"slices"
	"strings"
	"sync"
)

//go:embed cues.txt
var cueText string

// class names a section of cues.txt, where each is explained.
type class string

const (
	goOn       class = "go-on"
	consent    class = "consent"
	greeting   class = "greeting"
	filler     class = "filler"
	polite     class = "polite"
	order      class = "order"
	explain    class = "explain"
	asking     class = "asking"
	askingMark class = "asking-mark"
	meaning    class = "meaning"
	opinion    class = "opinion"
	handsOff   class = "hands-off"
	lookup     class = "lookup"
	command    class = "command"
	tweak      class = "tweak"
	change     class = "change"
	construct  class = "construct"
	trifle     class = "trifle"
	research   class = "research"
	feature    class = "feature"
	overhaul   class = "overhaul"
	sweep      class = "sweep"
	shift      class = "shift"
	everywhere class = "everywhere"
	system     class = "system"
)

// cue is spelled as it would stand in folded text: with a space on each side
// where a word must begin or end.
type cue struct {
	text  string
	class class
}

// keySize is the length of the shortest cue: a letter between spaces, or one
// Chinese character.
const keySize = 3

// index holds the cues by their first bytes.
var index = sync.OnceValue(func() map[string][]cue {
	all := map[string][]cue{}
	var section class
	for line := range strings.Lines(cueText) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			section = class(strings.Trim(line, "[]"))
		default:
			for text := range strings.SplitSeq(line, ", ") {
				text = spell(text)
				all[text[:keySize]] = append(all[text[:keySize]], cue{text, section})
			}
		}
	}
	return all
})

func spell(cue string) string {
	if strings.ContainsFunc(cue, unspaced) {
		return cue
	}
	if stem, ok := strings.CutSuffix(cue, "*"); ok {
		return " " + stem
	}
	return " " + cue + " "
}

// unspaced reports whether r is of a script in which cues are not whole words.
func unspaced(r rune) bool { return r >= 0x2e80 }

// opens appends the cues that folded text begins with.
func opens(all found, text string) found {
	if len(text) < keySize {
		return all
	}
	for _, c := range index()[text[:keySize]] {
		if strings.HasPrefix(text, c.text) && !slices.Contains(all, c) {
			all = append(all, c)
		}
	}
	return all
}

// found are the cues in one text.
type found []cue

func find(text string) (all found) {
	for i, r := range text {
		if r == ' ' || unspaced(r) {
			all = opens(all, text[i:])
		}
	}
	return all
}

func (f found) count(of class) (n int) {
	for _, c := range f {
		if c.class == of {
			n++
		}
	}
	return n
}

func (f found) has(of class) bool { return f.count(of) > 0 }

// hasUnspaced looks only at the scripts that put the verb anywhere.
func (f found) hasUnspaced(of class) bool {
	return slices.ContainsFunc(f, func(c cue) bool { return c.class == of && c.text[0] != ' ' })
}

// cutLead removes the longest cue of the classes that folded text begins with.
func cutLead(text string, classes ...class) (rest string, ok bool) {
	longest := ""
	for _, c := range opens(opens(nil, text), text[1:]) {
		if len(c.text) > len(longest) && slices.Contains(classes, c.class) {
			longest = c.text
		}
	}
	switch {
	case longest == "":
		return text, false
	case longest[0] != ' ':
		return " " + strings.TrimLeft(text[1+len(longest):], " "), true
	}
	// The last word goes whole, even if the cue is only its stem.
	_, rest, _ = strings.Cut(text[len(longest)-1:], " ")
	return " " + rest, true
}

func leads(text string, classes ...class) bool {
	_, ok := cutLead(text, classes...)
	return ok
}
