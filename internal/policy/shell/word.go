package shell

import (
	"errors"
	"os"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mentask-go/mentask/internal/limits"
)

// word is one argument, after quotes are removed.
type word struct {
	// text is the value if it is known, and else the word as written.
	text  string
	known bool
	// scratch is set for an unknown word that is a pipe or lies in the temp folder.
	scratch bool
	// pattern is set if the word is a glob.
	pattern string
}

func literal(text string) word { return word{text: text, known: true} }

// words expands braces and removes quotes. Globs are expanded later, so that a
// rule can be matched against what was written.
func (r *reader) words(written ...*syntax.Word) []word {
	var all []word
	for _, w := range written {
		r.inside(w)
		text, split := r.text(w), *w
		if strings.Count(text, "{") > 16 && hasBareBrace(w) {
			all = append(all, word{text: text})
			continue
		}
		syntax.SplitBraces(&split)
		for _, parts := range r.braces(split.Parts) {
			value := r.word(parts)
			if !value.known {
				value.text = text
			} else if value.text == "" && onlyLiterals(parts) {
				continue // the shell drops the empty word of {,a}
			}
			all = append(all, value)
		}
	}
	return all
}

func hasBareBrace(w *syntax.Word) bool {
	for _, part := range w.Parts {
		if lit, ok := part.(*syntax.Lit); ok && strings.Contains(lit.Value, "{") {
			return true
		}
	}
	return false
}

func onlyLiterals(parts []syntax.WordPart) bool {
	for _, part := range parts {
		if _, ok := part.(*syntax.Lit); !ok {
			return false
		}
	}
	return true
}

// braces leaves a sequence such as {1..9} in place, which makes its word unknown.
func (r *reader) braces(parts []syntax.WordPart) [][]syntax.WordPart {
	for i, part := range parts {
		brace, ok := part.(*syntax.BraceExp)
		if !ok || brace.Sequence {
			continue
		}
		var all [][]syntax.WordPart
		for _, choice := range brace.Elems {
			if r.budget -= len(parts); r.budget < 0 {
				return [][]syntax.WordPart{parts}
			}
			joined := append(append(parts[:i:i], choice.Parts...), parts[i+1:]...)
			all = append(all, r.braces(joined)...)
		}
		return all
	}
	return [][]syntax.WordPart{parts}
}

// builder collects a word's value, and the same as a glob pattern.
type builder struct {
	text, pattern strings.Builder
	isGlob        bool
}

func (b *builder) quoted(text string) {
	b.text.WriteString(text)
	for i := range len(text) {
		if strings.IndexByte(`\*?[`, text[i]) >= 0 {
			b.pattern.WriteByte('\\')
		}
		b.pattern.WriteByte(text[i])
	}
}

// escaped takes text in which a backslash quotes the characters in escapable,
// or any character if that is empty, as it is outside double quotes.
func (b *builder) escaped(text, escapable string) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0):
			if i++; text[i] != '\n' {
				b.quoted(text[i : i+1])
			}
		case escapable == "" && (c == '*' || c == '?' || c == '['):
			b.isGlob = true
			b.text.WriteByte(c)
			b.pattern.WriteByte(c)
		default:
			b.quoted(text[i : i+1])
		}
	}
}

func (r *reader) word(parts []syntax.WordPart) word {
	var b builder
	if !r.build(&b, parts, false) {
		return word{scratch: r.isScratch(parts)}
	}
	w := literal(b.text.String())
	if b.isGlob && strings.ContainsAny(w.text, "*?]") {
		w.pattern = b.pattern.String()
	}
	return w
}

func (r *reader) build(b *builder, parts []syntax.WordPart, quoted bool) (known bool) {
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if quoted {
				b.escaped(text, "$`\"\\\n")
				continue
			}
			if b.text.Len() == 0 && strings.HasPrefix(text, "~") {
				if _, assigned := r.temp["HOME"]; assigned || i > 0 || !strings.HasPrefix(text, "~/") && (text != "~" || len(parts) > 1) {
					return false
				}
				b.quoted(r.home)
				text = text[1:]
			}
			b.escaped(text, "")
		case *syntax.SglQuoted:
			if p.Dollar && strings.Contains(p.Value, `\`) {
				return false
			}
			b.quoted(p.Value)
		case *syntax.DblQuoted:
			if !r.build(b, p.Parts, true) {
				return false
			}
		default:
			value, ok := r.fixedValue(part)
			if !ok || !quoted && strings.ContainsAny(value, " \t\n*?[") {
				return false
			}
			b.quoted(value)
		}
	}
	return true
}

// fixedValue knows the few expansions that only name the home or the current folder.
func (r *reader) fixedValue(part syntax.WordPart) (string, bool) {
	if _, isBrace := part.(*syntax.BraceExp); isBrace {
		return "", false
	}
	name := r.variable(part)
	_, assigned := r.temp[name]
	_, split := r.temp["IFS"]
	switch {
	case assigned || split:
		return "", false
	case name == "HOME":
		return r.home, true
	case name == "PWD", r.text(part) == "$(pwd)":
		return r.dir, !r.lost
	}
	return "", false
}

// variable is the name in a plain $NAME or ${NAME}.
func (r *reader) variable(part syntax.WordPart) string {
	if p, ok := part.(*syntax.ParamExp); ok && p.Param != nil && (p.Short || r.text(p) == "${"+p.Param.Value+"}") {
		return p.Param.Value
	}
	return ""
}

func (r *reader) isScratch(parts []syntax.WordPart) bool {
	if q, ok := parts[0].(*syntax.DblQuoted); ok && len(q.Parts) > 0 {
		parts = append(q.Parts[:len(q.Parts):len(q.Parts)], parts[1:]...)
	}
	if _, ok := parts[0].(*syntax.ProcSubst); ok {
		return len(parts) == 1
	}
	name := r.variable(parts[0])
	temp, assigned := r.temp[name]
	var rest builder
	return (temp || !assigned && name == "TMPDIR") && r.build(&rest, parts[1:], true) && !strings.Contains(rest.text.String(), "..")
}

// expand replaces each glob by the names that it matches now.
func (r *reader) expand(words []word) []word {
	var all []word
	for _, w := range words {
		if w.pattern == "" {
			all = append(all, w)
			continue
		}
		matches, ok := r.glob(w.pattern)
		if !ok || len(matches) == 0 {
			all = append(all, word{text: w.text, known: ok})
			continue
		}
		for _, m := range matches {
			all = append(all, literal(m))
		}
	}
	return all
}

func (r *reader) glob(pattern string) (matches []string, ok bool) {
	if strings.Contains(pattern, "[:") {
		return nil, false
	}
	matches = []string{""}
	for element := range strings.SplitAfterSeq(strings.ReplaceAll(pattern, "[!", "[^"), "/") {
		name, isDir := strings.CutSuffix(element, "/")
		var next []string
		for _, prefix := range matches {
			if r.budget--; r.budget < 0 {
				return nil, false
			}
			if !strings.ContainsAny(name, `\*?[`) {
				next = append(next, prefix+element)
				continue
			}
			entries, _ := os.ReadDir(r.abs(prefix)) // an unreadable folder matches nothing for the shell too
			r.budget -= len(entries)
			for _, e := range entries {
				matched, err := path.Match(name, e.Name())
				if err != nil {
					return nil, false
				}
				if matched && (e.Name()[0] != '.' || name[0] == '.') && (!isDir || !e.Type().IsRegular()) {
					next = append(next, prefix+e.Name()+element[len(name):])
				}
			}
		}
		matches = next
	}
	return matches, r.budget >= 0
}

func (r *reader) abs(name string) string {
	if strings.HasPrefix(name, "/") {
		return name
	}
	return r.dir + "/" + name
}

// addPath notes a path. A part with a path that cannot be told no longer counts as reading.
func (r *reader) addPath(p *Part, w word, use Use) {
	for _, w := range r.expand([]word{w}) {
		switch {
		case w.scratch && use != Written, w.known && (w.text == "" || w.text == "-"):
		case !w.known:
			p.Kind = Runs
			// In "$ROOT/guard.sh", the unknown beginning is the workspace, as a rule.
			if rest := w.text[strings.LastIndexAny(w.text, "$)}`")+1:]; use == Executed && strings.Contains(rest, "/") {
				r.addPath(p, literal(strings.ReplaceAll(rest[strings.IndexByte(rest, '/')+1:], `"`, "")), use)
			}
		case r.named > limits.CommandPathBytes:
			r.fail(errors.New("it names too many paths"))
		default:
			if r.lost && w.text[0] != '/' {
				p.Kind = Runs
			}
			r.named += len(r.dir) + len(w.text)
			p.Paths = append(p.Paths, Path{r.abs(w.text), use})
		}
	}
}
