package markdown

import (
	"strings"

	"charm.land/glamour/v2"
	styles "charm.land/glamour/v2/ansi"
	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

// Glamour treats its input as HTML too: it would drop the <T> of a generic type
// and turn &#27; into a real escape. It gets these stand-ins instead.
const (
	standInLess = "\ue0f0"
	standInAmp  = "\ue0f1"
)

// inline renders emphasis, code spans, links and tables through Glamour.
type inline struct {
	theme     *theme.Theme
	unwrapped *glamour.TermRenderer
}

// render styles one line, without wrapping it.
func (in *inline) render(line string) string {
	if !strings.ContainsAny(line, "*_`[~") {
		return line
	}
	if in.unwrapped == nil {
		in.unwrapped = in.renderer(0)
	}
	// A leading mark keeps the line a paragraph, whatever it starts with.
	const mark = "¶ "
	out := strings.Replace(through(in.unwrapped, mark+line), mark, "", 1)
	return strings.TrimSpace(out)
}

func (in *inline) table(source string, width int) []string {
	var rows []string
	for row := range strings.SplitSeq(through(in.renderer(width), source), "\n") {
		plain := strings.TrimRight(ansi.Strip(row), " ")
		switch {
		case plain == "":
		case strings.Trim(plain, "─┼ ") == "":
			rows = append(rows, in.theme.Dim.Render(plain))
		default:
			row = ansi.Truncate(row, ansi.StringWidth(plain), "")
			rows = append(rows, strings.ReplaceAll(row, "│", in.theme.Dim.Render("│")))
		}
	}
	return rows
}

func (in *inline) renderer(width int) *glamour.TermRenderer {
	p := &in.theme.Palette
	link := styles.StylePrimitive{Color: &p.Blue, Underline: new(true)}
	// None of these options can fail.
	r, _ := glamour.NewTermRenderer(glamour.WithWordWrap(width), glamour.WithInlineTableLinks(true),
		glamour.WithStyles(styles.StyleConfig{
			Emph:          styles.StylePrimitive{Italic: new(true)},
			Strong:        styles.StylePrimitive{Bold: new(true)},
			Strikethrough: styles.StylePrimitive{CrossedOut: new(true)},
			Code:          styles.StyleBlock{StylePrimitive: styles.StylePrimitive{Color: &p.Cyan}},
			Link:          link,
			Image:         link,
		}))
	return r
}

func through(r *glamour.TermRenderer, source string) string {
	out, err := r.Render(strings.ReplaceAll(strings.ReplaceAll(source, "<", standInLess), "&", standInAmp))
	if err != nil {
		return source
	}
	return strings.ReplaceAll(strings.ReplaceAll(unlink(out), standInLess, "<"), standInAmp, "&")
}

// unlink removes hyperlink sequences. The address stays, as text: a model must
// not choose where a click leads under other words.
func unlink(s string) string {
	var b strings.Builder
	for {
		before, link, found := strings.Cut(s, "\x1b]")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		_, s, _ = strings.Cut(link, "\a")
	}
}
