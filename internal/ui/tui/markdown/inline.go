package markdown

import (
	"bytes"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

// inline renders emphasis, code spans and links. It knows no HTML and no
// entities, so the <T> of a generic type stays, and &#27; is never an escape.
type inline struct {
	theme  *theme.Theme
	parser parser.Parser
}

// render styles one line, without wrapping it.
func (in *inline) render(line string) string {
	if !strings.ContainsAny(line, "*_`[~") {
		return line
	}
	if in.parser == nil {
		in.parser = parser.NewParser(
			parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 1), util.Prioritized(parser.NewLinkParser(), 2),
				util.Prioritized(emphasis{parser.NewEmphasisParser()}, 3), util.Prioritized(extension.NewStrikethroughParser(), 4),
			))
	}
	source := []byte(strings.TrimSpace(line))
	return in.draw(in.parser.Parse(text.NewReader(source)), source, in.theme.Plain)
}

// emphasis leaves double underscores as they are. They are far more often part of
// a name, such as __init__.py or __tests__, than a mark of bold text.
type emphasis struct{ parser.InlineParser }

func (e emphasis) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	underscores := len(line) - len(bytes.TrimLeft(line, "_"))
	if underscores < 2 {
		return e.InlineParser.Parse(parent, block, pc)
	}
	block.Advance(underscores)
	return ast.NewTextSegment(segment.WithStop(segment.Start + underscores))
}

// draw returns a node's text in style, to which the nodes inside it add.
func (in *inline) draw(node ast.Node, source []byte, style lipgloss.Style) string {
	var address []byte
	switch n := node.(type) {
	case *ast.Text:
		if n.IsRaw() {
			return style.Render(string(n.Value(source)))
		}
		return style.Render(string(util.UnescapePunctuations(n.Value(source))))
	case *ast.CodeSpan:
		style = in.theme.Cyan.Inherit(style)
	case *ast.Emphasis:
		if n.Level == 1 {
			style = style.Italic(true)
		} else {
			style = style.Bold(true)
		}
	case *extended.Strikethrough:
		style = style.Strikethrough(true)
	case *ast.Link:
		address = n.Destination
	case *ast.Image:
		address = n.Destination
	}
	var out strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		out.WriteString(in.draw(child, source, style))
	}
	// The address is shown as text: a model must not choose where a click leads
	// under other words.
	if len(address) > 0 {
		out.WriteString(" " + in.theme.Blue.Render(string(address)))
	}
	return out.String()
}
