package markdown

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/alecthomas/chroma/v3"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/highlight"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

// fence is an open code block. Its lines get no margin and no wrapping, so that
// they can be copied from the terminal as they are.
type fence struct {
	marker  string
	indent  int
	lexer   chroma.Lexer
	lines   []string
	printed int // how many of lines are only context
}

func openFence(body string, indent int) *fence {
	if !strings.HasPrefix(body, "```") && !strings.HasPrefix(body, "~~~") {
		return nil
	}
	info := strings.TrimLeft(body, body[:1])
	if strings.Contains(info, "`") {
		return nil
	}
	language, _, _ := strings.Cut(strings.TrimSpace(info), " ")
	return &fence{marker: body[:len(body)-len(info)], indent: indent, lexer: highlight.Lexer(language)}
}

func (f *fence) closedBy(line string) bool {
	body := strings.TrimSpace(line)
	return strings.HasPrefix(body, f.marker) && strings.Trim(body, f.marker[:1]) == "" &&
		strings.Index(line, body) < f.indent+4
}

// add takes a line and returns how many wait to be printed.
func (f *fence) add(line string) int {
	spaces := len(line) - len(strings.TrimLeft(line, " "))
	f.lines = append(f.lines, line[min(spaces, f.indent):])
	return len(f.lines) - f.printed
}

func (f *fence) flush(t *theme.Theme) []string {
	if f.printed == len(f.lines) {
		return nil
	}
	rows := colour(t, f.lexer, f.lines, f.printed)
	if len(f.lines) > limits.CodeContextLines {
		f.lines = nil
	}
	f.printed = len(f.lines)
	return rows
}

// Highlight returns the lines of code, coloured for a language or a file name.
func Highlight(t *theme.Theme, language, code string) []string {
	return colour(t, highlight.Lexer(language), strings.Split(strings.TrimRight(code, "\n"), "\n"), 0)
}

// colour returns lines[from:] in colour. The lines before only set the lexer's state.
func colour(t *theme.Theme, lexer chroma.Lexer, lines []string, from int) []string {
	rows := make([]string, len(lines))
	for i, line := range lines {
		rows[i] = theme.Untab(line)
	}
	tokens := highlight.Tokens(lexer, strings.Join(rows, "\n")+"\n")
	for i, line := range slices.Collect(chroma.SplitTokensIntoLines(slices.Values(tokens))) {
		if i >= from && i < len(rows) {
			rows[i] = colourLine(t, line)
		}
	}
	return rows[from:]
}

func colourLine(t *theme.Theme, tokens []chroma.Token) string {
	var line strings.Builder
	for _, token := range tokens {
		value := strings.TrimSuffix(token.Value, "\n")
		if style := styleOf(t, token.Type); style != nil && strings.TrimSpace(value) != "" {
			value = style.Render(value)
		}
		line.WriteString(value)
	}
	return line.String()
}

func styleOf(t *theme.Theme, kind chroma.TokenType) *lipgloss.Style {
	switch {
	case kind.InSubCategory(chroma.CommentPreproc), kind.InSubCategory(chroma.LiteralNumber), kind == chroma.KeywordConstant:
		return &t.Warn
	case kind.InCategory(chroma.Comment):
		return &t.Dim
	case kind == chroma.KeywordType, kind == chroma.NameBuiltin, kind == chroma.NameClass, kind == chroma.GenericSubheading:
		return &t.Cyan
	case kind.InCategory(chroma.Keyword):
		return &t.Purple
	case kind.InSubCategory(chroma.LiteralString), kind == chroma.GenericInserted:
		return &t.Good
	case kind == chroma.NameFunction, kind == chroma.NameTag, kind == chroma.NameAttribute, kind == chroma.NameDecorator:
		return &t.Blue
	case kind == chroma.GenericDeleted:
		return &t.Bad
	}
	return nil
}
