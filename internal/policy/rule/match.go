package rule

import "strings"

// Match reports whether the rule's pattern covers text, which is a tool's name,
// a command or a host. "*" stands for any run of characters and "\*" for a
// star. A command's trailing " *" also covers the command alone.
func (r Rule) Match(text string) bool {
	pattern := r.Pattern
	if r.Kind == Shell {
		pattern, text = squeeze(pattern), squeeze(text)
		if bare, ok := strings.CutSuffix(pattern, " *"); ok && matchPieces(pieces(bare), text) {
			return true
		}
	}
	return matchPieces(pieces(pattern), text)
}

// MayMatch reports whether the rule could cover a command of which only the
// beginning is known.
func (r Rule) MayMatch(beginning string) bool {
	p := pieces(squeeze(r.Pattern))
	beginning = squeeze(beginning)
	return beginning == "" || r.Match(beginning) || strings.HasPrefix(p[0], beginning+" ") ||
		len(p) > 1 && strings.HasPrefix(beginning+" ", p[0])
}

// Fixed is the part of the pattern before its first wildcard, and whether that is all of it.
func (r Rule) Fixed() (text string, whole bool) {
	p := pieces(r.Pattern)
	return p[0], len(p) == 1
}

func squeeze(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c == ' ' || c == '\t' }), " ")
}

// pieces are the literal texts between a pattern's wildcards.
func pieces(pattern string) []string {
	if !strings.Contains(pattern, `\`) {
		return strings.Split(pattern, "*")
	}
	var all []string
	var piece []byte
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '*':
			all, piece = append(all, string(piece)), nil
		case c == '\\' && i+1 < len(pattern) && (pattern[i+1] == '*' || pattern[i+1] == '\\'):
			i++
			piece = append(piece, pattern[i])
		default:
			piece = append(piece, c)
		}
	}
	return append(all, string(piece))
}

func matchPieces(p []string, text string) bool {
	text, ok := strings.CutPrefix(text, p[0])
	if !ok || len(p) == 1 {
		return ok && text == ""
	}
	for _, piece := range p[1 : len(p)-1] {
		if _, text, ok = strings.Cut(text, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, p[len(p)-1])
}
