package paths

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mentask-go/mentask/internal/limits"
)

// SecretAttributes returns the lines of a git attributes file under which git's
// diffs and searches leave out the content of files with secret names. They go
// by pattern, so they also cover files that only the history still holds.
func SecretAttributes() string {
	var b strings.Builder
	add := func(attribute, format string, words ...string) {
		for _, word := range words {
			fmt.Fprintf(&b, "%s %s\n", gitPattern(fmt.Sprintf(format, word)), attribute)
		}
	}
	// A later line overrides an earlier one.
	add("-diff", "%s", secretNames...)
	add("-diff", "%s", ".env.*", "*.pem")
	add("-diff", "*%s", secretExtensions...)
	add("!diff", "*%s*.pem", certificateWords...)
	add("-diff", "%s", "*key*.pem")
	add("!diff", "%s", "ca.pem", "*public*.pem")
	add("!diff", ".env*%s", publicExtensions...)
	add("!diff", "**/testdata/**/%s", ".env*", "id_*", "*.pem")
	add("!diff", "**/testdata/**/*%s", secretExtensions...)
	return b.String()
}

// DeniedAttributes is [SecretAttributes] for the globs of deny rules, in the
// repository whose top folder is given.
func (d Dirs) DeniedAttributes(top string, globs []string) string {
	var b strings.Builder
	for _, glob := range globs {
		dir, rest := d.SplitGlob(Anywhere(glob))
		for _, pattern := range expandBraces(OrLiteral(rest)) {
			if pattern, ok := rebasePattern(top, dir, pattern); ok {
				fmt.Fprintf(&b, "/%s -diff\n/%[1]s/** -diff\n", gitPattern(pattern))
			}
		}
	}
	return b.String()
}

// rebasePattern turns a pattern that is relative to dir into one that is relative to
// top. It reports false if the pattern can match nothing below top.
func rebasePattern(top, dir, pattern string) (_ string, ok bool) {
	below := func(outer, inner string) string { return strings.TrimPrefix(inner[len(outer):], "/") }
	switch {
	case Within(top, dir):
		pattern = filepath.Join(escape(below(top, dir), `\*?[]`), pattern)
	case Within(dir, top):
		for name := range strings.SplitSeq(below(dir, top), "/") {
			first, after, _ := strings.Cut(pattern, "/")
			if first == "" || first == "**" {
				break
			}
			if !doublestar.MatchUnvalidated(strings.ToLower(first), strings.ToLower(name)) {
				return "", false
			}
			pattern = after
		}
	default:
		return "", false
	}
	if pattern == "" {
		pattern = "**"
	}
	return pattern, true
}

// expandBraces returns one glob for each alternative in braces, which git does not
// support.
func expandBraces(glob string) (all []string) {
	depth, open, start := 0, 0, 0
	var choices []string
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				open, start = i, i+1
			}
		case c == ',' && depth == 1:
			choices, start = append(choices, glob[start:i]), i+1
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			for _, choice := range append(choices, glob[start:i]) {
				if all = append(all, expandBraces(glob[:open]+choice+glob[i+1:])...); len(all) > limits.GlobAlternatives {
					return []string{glob[:strings.LastIndexByte(glob[:open], '/')+1] + "**"} // hides more, not less
				}
			}
			return all
		}
	}
	return []string{glob}
}

// gitPattern rewrites a pattern for an attributes file: it ignores letter case, and has
// "?" in place of white space, which would end the pattern.
func gitPattern(pattern string) string {
	var b strings.Builder
	inClass := false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\' && i+1 < len(pattern):
			i++
			b.WriteString(pattern[i-1 : i+1])
		case c <= ' ':
			b.WriteByte('?')
		case !inClass && 'a' <= c|0x20 && c|0x20 <= 'z':
			fmt.Fprintf(&b, "[%c%c]", c|0x20, c&^0x20)
		default:
			inClass = c == '[' || inClass && c != ']'
			b.WriteByte(c)
		}
	}
	return b.String()
}
