// Package markup turns Markdown and code into HTML in which all text stays text:
// raw HTML is shown as it was written, and a picture becomes a link.
package markup

import (
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v3"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tasks "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/mentask-go/mentask/internal/ui/highlight"
)

var converter = sync.OnceValue(func() goldmark.Markdown {
	// The page's policy forbids style attributes.
	table := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	return goldmark.New(
		goldmark.WithExtensions(table, extension.Strikethrough, extension.TaskList, extension.Linkify),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(nodes{}, 0))),
	)
})

// Markdown renders a document.
func Markdown(text string) string {
	var out strings.Builder
	_ = converter().Convert([]byte(text), &out) // it fails only if the writer does
	return out.String()
}

// Code renders a block of code, with Chroma's classes for a language or a file name.
func Code(language, code string) string {
	var out strings.Builder
	out.WriteString(`<div class="code"><pre tabindex="0"><code>`)
	for _, token := range highlight.Tokens(highlight.Lexer(language), code) {
		if class := chroma.StandardTypes[token.Type]; class != "" && strings.TrimSpace(token.Value) != "" {
			fmt.Fprintf(&out, `<span class="%s">%s</span>`, class, html.EscapeString(token.Value))
		} else {
			out.WriteString(html.EscapeString(token.Value))
		}
	}
	return out.String() + "</code></pre></div>"
}

// nodes replaces goldmark's rendering of code, raw HTML, links and check boxes.
type nodes struct{}

func (nodes) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	whole := func(kind ast.NodeKind, render func(ast.Node, []byte) string) {
		r.Register(kind, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (_ ast.WalkStatus, err error) {
			if entering {
				_, err = w.WriteString(render(n, source))
			}
			return ast.WalkSkipChildren, err
		})
	}
	whole(ast.KindFencedCodeBlock, func(n ast.Node, source []byte) string {
		return Code(string(n.(*ast.FencedCodeBlock).Language(source)), string(n.Lines().Value(source)))
	})
	whole(ast.KindCodeBlock, func(n ast.Node, source []byte) string { return Code("", string(n.Lines().Value(source))) })
	whole(ast.KindHTMLBlock, func(n ast.Node, source []byte) string {
		text := string(n.Lines().Value(source))
		if block := n.(*ast.HTMLBlock); block.HasClosure() {
			text += string(block.ClosureLine.Value(source))
		}
		return `<p class="plain">` + html.EscapeString(text) + "</p>"
	})
	whole(ast.KindRawHTML, func(n ast.Node, source []byte) string {
		return html.EscapeString(string(n.(*ast.RawHTML).Segments.Value(source)))
	})
	whole(ast.KindAutoLink, func(n ast.Node, source []byte) string {
		link := n.(*ast.AutoLink)
		open, end := anchor(string(link.URL(source)))
		return open + html.EscapeString(string(link.Label(source))) + end
	})
	whole(tasks.KindTaskCheckBox, func(n ast.Node, _ []byte) string {
		if n.(*tasks.TaskCheckBox).IsChecked {
			return "☑ "
		}
		return "☐ "
	})
	r.Register(ast.KindLink, renderLink)
	r.Register(ast.KindImage, renderLink)
}

func renderLink(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
	var destination []byte
	var label string
	switch n := n.(type) {
	case *ast.Link:
		destination = n.Destination
	case *ast.Image:
		destination, label = n.Destination, "[picture] "
	}
	text, end := anchor(string(util.URLEscape(destination, true)))
	if text += label; !entering {
		text = end
	}
	_, err := w.WriteString(text)
	return ast.WalkContinue, err
}

// anchor returns the tags around a link's text. Only an address on the web is a
// link: a path would lead into this server.
func anchor(address string) (open, end string) {
	escaped := html.EscapeString(address)
	if u, err := url.Parse(address); err != nil || u.Host == "" || !slices.Contains([]string{"http", "https"}, u.Scheme) {
		return `<span title="` + escaped + `">`, "</span>"
	}
	return `<a href="` + escaped + `" title="` + escaped + `" target="_blank" rel="noopener noreferrer">`, "</a>"
}
