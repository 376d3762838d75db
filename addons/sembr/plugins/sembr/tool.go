// Puts each sentence of the Markdown that the agent writes on a line of its own.
// Code, tables, links and headings stay as they are, and so does text that an edit
// does not touch.
//
//mentask:allow read
//mentask:match *_file
package sembr

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"mentask/host"
)

// ToolCall never returns an error for bad arguments, since that would refuse the call.
// It leaves them for the tool to report.
func ToolCall(ctx context.Context, e host.Event) (host.Verdict, error) {
	var args map[string]any
	if json.Unmarshal(e.Arguments, &args) != nil {
		return host.Verdict{}, nil
	}
	path, _ := args["path"].(string)
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".md" && ext != ".markdown" {
		return host.Verdict{}, nil
	}
	changed := false
	set := func(key, value string) {
		if given, ok := args[key].(string); ok && given != value {
			args[key], changed = value, true
		}
	}
	switch e.Tool {
	case "write_file":
		content, _ := args["content"].(string)
		set("content", reflow(content, []span{{0, len(content)}}))
	case "edit_file":
		old, _ := args["old_string"].(string)
		replacement, _ := args["new_string"].(string)
		if wider, flowed, ok := edit(path, withLF(old), withLF(replacement), args["replace_all"] == true); ok {
			set("old_string", wider)
			set("new_string", flowed)
		}
	}
	if !changed {
		return host.Verdict{}, nil
	}
	rewritten, err := json.Marshal(args)
	return host.Verdict{Arguments: rewritten, Context: "The sembr hook keeps this file at a sentence a line. Edits match with or without those line breaks."}, err
}

func withLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// span is a range of bytes.
type span struct{ start, end int }

// edit rewrites an edit so that its new text has a sentence a line. It returns the
// file's real text from the first match to the last, and the text to replace that
// with.
func edit(path, old, replacement string, all bool) (before, after string, ok bool) {
	data, _ := os.ReadFile(path) // a file that is new or hidden has no matches
	doc := withLF(string(data))
	if old == "" {
		return "", reflow(replacement, []span{{0, len(replacement)}}), doc == ""
	}
	matches := find(doc, old, all)
	if len(matches) == 0 || len(matches) > 1 && !all || !utf8.ValidString(doc) {
		return "", "", false
	}
	var edited strings.Builder
	var written []span
	at := 0
	for _, m := range matches {
		edited.WriteString(doc[at:m[0]])
		written = append(written, span{edited.Len(), edited.Len() + len(replacement)})
		edited.WriteString(replacement)
		at = m[1]
	}
	flowed := reflow(edited.String()+doc[at:], written)
	before, after = doc[matches[0][0]:at], flowed[matches[0][0]:len(flowed)-len(doc[at:])]
	// An edit that only moves line breaks is meant as it is.
	return before, after, before != after
}

// find looks for old as it is, and then with any space standing for a line break
// or the reverse, since the model remembers the text as it wrote it.
func find(doc, old string, all bool) [][]int {
	exact := regexp.QuoteMeta(old)
	if all || !strings.Contains(doc, old) {
		const gap = `(?:[ \t]*\n[ \t>]*|[ \t]+)`
		parts, at := []string{}, 0
		for _, m := range regexp.MustCompile(`[ \t\n]+(?:>[ \t>]*)?`).FindAllStringIndex(old, -1) {
			space := old[m[0]:m[1]]
			breaks := strings.Count(space, "\n")
			if m[0] > 0 && m[1] < len(old) && (breaks == 1 || breaks == 0 && !strings.Contains(space, ">")) {
				parts, at = append(parts, regexp.QuoteMeta(old[at:m[0]])), m[1]
			}
		}
		exact = strings.Join(append(parts, regexp.QuoteMeta(old[at:])), gap)
	}
	pattern, err := regexp.Compile(exact)
	if err != nil {
		return nil
	}
	return pattern.FindAllStringIndex(doc, -1)
}

// change replaces the white space between two words.
type change struct {
	span
	with string
}

// reflow makes the changes that lie within the given parts of doc.
func reflow(doc string, within []span) string {
	var out strings.Builder
	at := 0
	for _, c := range changes(doc) {
		for len(within) > 0 && within[0].end < c.end {
			within = within[1:]
		}
		if len(within) > 0 && within[0].start <= c.start {
			out.WriteString(doc[at:c.start] + c.with)
			at = c.end
		}
	}
	return out.String() + doc[at:]
}

// changes lists, in order, the line breaks to make and to take away.
func changes(doc string) (all []change) {
	skip := len(regexp.MustCompile(`(?s)\A\x{FEFF}?(?:(?:---|\+\+\+)\r?\n.*?\n(?:---|\+\+\+)[ \t\r]*(?:\n|\z))?`).FindString(doc))
	source := []byte(strings.Repeat("\n", skip) + doc[skip:]) // front matter is not Markdown
	newline := "\n"
	if strings.Contains(doc, "\r\n") {
		newline = "\r\n"
	}
	w := walker{doc: string(source), newline: newline, prose: make([]bool, len(source)+1)}
	w.walk(goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source)))
	return w.changes
}

type walker struct {
	doc, newline string
	// prose marks the bytes of plain text, as against those of links, code and HTML.
	prose   []bool
	changes []change
}

func (w *walker) walk(n ast.Node) {
	switch n.Kind() {
	case ast.KindLink, ast.KindImage, ast.KindCodeSpan, ast.KindHeading:
		return
	case ast.KindText:
		t := n.(*ast.Text)
		for i := t.Segment.Start; i < t.Segment.Stop; i++ {
			w.prose[i] = true
		}
		if t.SoftLineBreak() && !t.HardLineBreak() {
			w.prose[t.Segment.Stop] = true
		}
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		w.walk(child)
	}
	if (n.Kind() == ast.KindParagraph || n.Kind() == ast.KindTextBlock) && n.Lines().Len() > 0 {
		w.paragraph(n.Lines().Sliced(0, n.Lines().Len()))
	}
}

func (w *walker) paragraph(lines []text.Segment) {
	first := lines[0].Start
	// Formulas, containers, templates and footnotes are paragraphs only to this parser.
	whole := w.doc[first:lines[len(lines)-1].Stop]
	if strings.ContainsAny(whole[:min(1, len(whole))], "|!") && !strings.HasPrefix(whole, "![") || strings.HasPrefix(whole, "[^") ||
		slices.ContainsFunc([]string{"$$", ":::", "{{", "{%"}, func(mark string) bool { return strings.Contains(whole, mark) }) {
		return
	}
	// A new line stays in the same quotes and list items.
	indent := strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, w.doc[strings.LastIndex(w.doc[:first], "\n")+1:first])

	for i, segment := range lines {
		line := strings.TrimRight(w.doc[segment.Start:segment.Stop], " \t\r\n")
		for at := 0; ; {
			n := strings.IndexByte(line[at:], ' ')
			if n < 0 {
				break
			}
			gap := at + n
			at = len(line) - len(strings.TrimLeft(line[gap:], " "))
			if w.prose[segment.Start+gap] && endsSentence(line[:gap]) && startsSentence(line[at:]) {
				w.changes = append(w.changes, change{span{segment.Start + gap, segment.Start + at}, w.newline + indent})
			}
		}
		if end := segment.Start + len(line); i+1 < len(lines) && w.prose[end] && isWrapped(line, w.doc[lines[i+1].Start:]) {
			w.changes = append(w.changes, change{span{end, lines[i+1].Start}, " "})
		}
	}
}

var (
	abbreviations = strings.Fields("mr mrs ms dr prof st jr sr vs cf fig eq vol inc ltd approx al")
	initials      = regexp.MustCompile(`^(\pL\.)+$`)
)

func endsSentence(before string) bool {
	word := strings.TrimRight(before[strings.LastIndexByte(before, ' ')+1:], `"')]*_”’`)
	if !strings.HasSuffix(word, ".") {
		return strings.HasSuffix(word, "!") || strings.HasSuffix(word, "?")
	}
	word = strings.TrimLeft(word, `"'([*_“‘`)
	isNumbering := len(word) >= len(strings.TrimLeft(before, "*_")) && strings.Trim(word, "0123456789.") == ""
	return !isNumbering && !initials.MatchString(word) && !slices.Contains(abbreviations, strings.ToLower(strings.TrimSuffix(word, ".")))
}

// startsSentence is false for any text that would begin a list, a fence or another
// block if it started a line.
func startsSentence(after string) bool {
	after = strings.TrimLeft(after, `"'([*_“‘`)
	r, _ := utf8.DecodeRuneInString(after)
	return unicode.IsUpper(r) || r == '`' && !strings.HasPrefix(after, "```")
}

// isWrapped reports whether a line was broken in mid-sentence to fit a width. Two
// short lines, as of an address, stay apart.
func isWrapped(line, next string) bool {
	const longLine = 60
	last, _ := utf8.DecodeLastRuneInString(line)
	first, _ := utf8.DecodeRuneInString(next)
	if endsSentence(line) || last == ':' || last == '\\' || unicode.Is(unicode.Lo, last) || last > 0x2fff {
		return false
	}
	return unicode.IsLower(first) || len(line) >= longLine && (unicode.IsLetter(first) || unicode.IsDigit(first) || first == '`' || first == '(')
}
