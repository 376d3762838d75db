package transcript

import (
	"strings"

	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/markdown"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
)

// Artifacts returns the finished calls, the latest last.
func (t *Transcript) Artifacts() []*Call { return t.artifacts }

// Latest returns the call that ctrl+o expands, or nil. That is this turn's forge if it
// has not been expanded yet, and otherwise the latest call.
func (t *Transcript) Latest() *Call {
	switch {
	case t.forged != nil:
		return t.forged
	case len(t.running) > 0:
		return t.running[len(t.running)-1]
	case len(t.artifacts) > 0:
		return t.artifacts[len(t.artifacts)-1]
	}
	return nil
}

// Expand shows all of a call: its arguments, its changes and its result.
func (t *Transcript) Expand(c *Call) {
	if c == t.forged {
		t.forged = nil
	}
	t.Print(t.headline(t.Theme.Accent.Render(t.mark("▾", "tool:")), c, ""))
	switch {
	case c.sourceArguments() != nil:
		t.Source("go", c.args.text("source"))
		t.Print(t.argumentRows(c.args, c.sourceArguments()...)...)
	case c.result.Diff != "" && c.args["path"] != nil:
		t.Diff(c.result.Diff)
	default:
		t.rows = append(t.rows, t.argumentRows(c.args)...)
		t.Diff(c.result.Diff)
	}
	t.Text(c.output + c.result.Content)
}

// Source shows highlighted code, with control and invisible characters spelled out.
func (t *Transcript) Source(language, code string) { t.Print(t.sourceRows(language, code)...) }

func (t *Transcript) sourceRows(language, code string) []string {
	return markdown.Highlight(t.Theme, language, termtext.Reveal(code))
}

func (t *Transcript) argumentRows(args arguments, skip ...string) []string {
	return lines(theme.Paint(t.Theme.Dim, termtext.Reveal(strings.Join(args.pairs(skip...), "\n"))))
}

// sourceArguments names the arguments that are left out when the call's source code is
// shown. It is nil for a call that has no source.
func (c *Call) sourceArguments() []string {
	if c.kind == "forge" || c.kind == "program" {
		return []string{"source", "name"}
	}
	return nil
}
