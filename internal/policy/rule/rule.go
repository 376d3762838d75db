// Package rule holds the syntax of permission rules.
package rule

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Kind is what a rule is about.
type Kind string

// The kinds. All but Tool are written as kind(pattern).
const (
	Tool  Kind = "tool"
	Shell Kind = "shell"
	Read  Kind = "read"
	Write Kind = "write"
	Net   Kind = "net"
	// Listen is about a port of the sandbox that the machine may reach.
	Listen Kind = "listen"
)

// Rule is a parsed rule.
type Rule struct {
	Kind    Kind
	Pattern string
}

func (r Rule) String() string {
	if r.Kind == Tool {
		return r.Pattern
	}
	return fmt.Sprintf("%s(%s)", r.Kind, r.Pattern)
}

const forms = "a rule is a tool's name, shell(COMMAND), read(GLOB), write(GLOB), net(HOST) or listen(PORT)"

// Parse reads a rule. It refuses one that could never match, since a deny rule
// that matches nothing is worse than an error.
func Parse(text string) (Rule, error) {
	name, rest, hasPattern := strings.Cut(strings.TrimSpace(text), "(")
	kind := Kind(strings.ToLower(strings.TrimSpace(name)))
	isKind := kind == Shell || kind == Read || kind == Write || kind == Net || kind == Listen && hasPattern // a tool may be called listen
	switch {
	case isKind && !hasPattern:
		return Rule{}, fmt.Errorf("%s needs a pattern, as in %[1]s(*)", kind)
	case kind == "bash":
		return Rule{}, errors.New("write a rule for commands as shell(…)")
	case !hasPattern && name != "" && strings.IndexFunc(name, notInToolName) < 0:
		return Rule{Tool, name}, nil
	case !isKind:
		return Rule{}, errors.New(forms)
	}
	pattern, closed := strings.CutSuffix(rest, ")")
	if pattern = strings.TrimSpace(pattern); !closed {
		return Rule{}, errors.New("the closing parenthesis is missing")
	} else if pattern == "" {
		return Rule{}, fmt.Errorf("%s needs a pattern, as in %[1]s(*)", kind)
	}
	r := Rule{kind, pattern}
	return r, r.checkPattern()
}

func notInToolName(c rune) bool {
	return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune("_-.*", c)
}

func (r Rule) checkPattern() error {
	switch r.Kind {
	case Shell:
		if joinsCommands(r.Pattern) {
			return errors.New("shell(…) takes one simple command; write a rule for each part")
		}
	case Net:
		if strings.ContainsAny(r.Pattern, "/ ") {
			return errors.New("net(…) takes a host, such as net(*.example.com), and not a URL")
		}
	case Listen:
		if port, err := strconv.ParseUint(r.Pattern, 10, 16); r.Pattern != "*" && (err != nil || r.Pattern[0] == '0' || port == 0) {
			return errors.New("listen(…) takes a port's number, such as listen(3000), or *")
		}
	default:
		if !doublestar.ValidatePattern(r.Pattern) {
			return errors.New("the glob is malformed")
		}
		for before, after, found := strings.Cut(r.Pattern, `\`); found; before, after, found = strings.Cut(after[1:], `\`) {
			if !strings.ContainsAny(after[:1], globSpecials) || before != "" && strings.HasPrefix(after, "**") {
				return errors.New("separate folders with / and not with a backslash")
			}
		}
	}
	return nil
}

// joinsCommands looks for an operator that stands outside quotes as a word of its own.
func joinsCommands(pattern string) bool {
	if strings.ContainsAny(pattern, `'"$`) {
		return false
	}
	for word := range strings.FieldsSeq(pattern) {
		if word == "&&" || word == "||" || word == "|" || strings.HasSuffix(word, ";") && word != `\;` {
			return true
		}
	}
	return false
}

const globSpecials = `\*?[]{}`

// Exactly returns the rule that matches the given command, path or host and no other.
func Exactly(kind Kind, text string) Rule {
	specials := `\*`
	if kind == Read || kind == Write {
		specials = globSpecials
	}
	var b strings.Builder
	for i := range len(text) {
		if strings.IndexByte(specials, text[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(text[i])
	}
	return Rule{kind, b.String()}
}
