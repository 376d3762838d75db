package linematch

import (
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"
)

// beyondASCII is one character in UTF-8 or in a single-byte encoding.
const beyondASCII = `[\x80-\xFF][\x80-\xBF]{0,3}`

// Loose returns an expression over bytes, in ripgrep's syntax, that matches every
// line that the pattern does, and maybe others. The line may keep its "\r".
// Every class is spelt out, so nothing depends on how two engines read one.
func (p *Pattern) Loose() string {
	tree, _ := syntax.Parse(p.String(), syntax.Perl) // Compile has parsed it
	return loosen(tree, true, true)
}

// loosen keeps an anchor only where nothing can come before or after it.
func loosen(re *syntax.Regexp, first, last bool) string {
	var parts []string
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			ranges := []rune{r, r}
			for other := unicode.SimpleFold(r); other != r && re.Flags&syntax.FoldCase != 0; other = unicode.SimpleFold(other) {
				ranges = append(ranges, other, other)
			}
			parts = append(parts, looseClass(ranges))
		}
	case syntax.OpCharClass:
		return looseClass(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return looseClass([]rune{0, unicode.MaxRune})
	case syntax.OpBeginLine, syntax.OpBeginText:
		if first {
			return "^"
		}
	case syntax.OpEndLine, syntax.OpEndText:
		if last {
			return `\r?$`
		}
	case syntax.OpWordBoundary:
		return `\b`
	case syntax.OpCapture:
		return loosen(re.Sub[0], first, last)
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		return "(?:" + loosen(re.Sub[0], false, false) + ")" + times(re)
	case syntax.OpConcat:
		for i, sub := range re.Sub {
			parts = append(parts, loosen(sub, first && i == 0, last && i == len(re.Sub)-1))
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			parts = append(parts, loosen(sub, first, last))
		}
		return "(?:" + strings.Join(parts, "|") + ")"
	}
	return strings.Join(parts, "")
}

func times(re *syntax.Regexp) string {
	switch {
	case re.Op == syntax.OpStar:
		return "*"
	case re.Op == syntax.OpPlus:
		return "+"
	case re.Op == syntax.OpQuest:
		return "?"
	case re.Max < 0:
		return fmt.Sprintf("{%d,}", re.Min)
	}
	return fmt.Sprintf("{%d,%d}", re.Min, re.Max)
}

// looseClass is given pairs of bounds. Ripgrep takes "\n" out of a class itself.
func looseClass(ranges []rune) string {
	var ascii strings.Builder
	beyond := false
	for i := 0; i < len(ranges); i += 2 {
		if ranges[i] < utf8.RuneSelf {
			fmt.Fprintf(&ascii, `\x%02X-\x%02X`, ranges[i], min(ranges[i+1], unicode.MaxASCII))
		}
		beyond = beyond || ranges[i+1] >= utf8.RuneSelf
	}
	switch {
	case ascii.Len() == 0:
		return beyondASCII
	case beyond:
		return "(?:[" + ascii.String() + "]|" + beyondASCII + ")"
	}
	return "[" + ascii.String() + "]"
}
