package app

import (
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/termtext"
)

// String is the review as a person reads it, safe for a terminal.
func (r Review) String() string {
	var b strings.Builder
	switch {
	case !r.Trusted:
		fmt.Fprintf(&b, "Trusting %s lets the agent forge tools there,\nfollow its instructions and skills, and run language servers on it.\n", oneLine(r.Folder))
		if len(r.Pending) > 0 {
			b.WriteString("\nIt also enables:\n")
		}
	case len(r.Pending) == 0:
		fmt.Fprintf(&b, "%s is trusted, and nothing in it awaits approval.\n", oneLine(r.Folder))
	default:
		fmt.Fprintf(&b, "%s is trusted. These are new or have changed:\n", oneLine(r.Folder))
	}
	width := 0
	for _, e := range r.Pending {
		width = max(width, len(e.Kind))
	}
	for _, e := range r.Pending {
		fmt.Fprintf(&b, "  %-*s  %s", width, e.Kind, oneLine(e.Summary))
		if e.Diff != "" {
			b.WriteString(" (changed)")
		}
		b.WriteString("\n")
		b.WriteString(Quoted("    ", e.details()))
	}
	return b.String()
}

// details are what the summary leaves out: a change, a server's variables and
// headers, and the scripts that a command runs. A plugin's capabilities bound
// it, so its source is left to "plugins show".
func (e ReviewEntry) details() string {
	switch {
	case e.Diff != "":
		return e.Diff
	case e.Kind == "MCP server" || e.Kind == routineKind:
		return e.Content
	case e.Kind == "plugin":
		return ""
	}
	_, scripts, _ := strings.Cut(e.Content, "\n\n")
	return scripts
}

func oneLine(text string) string { return strings.ReplaceAll(termtext.Reveal(text), "\n", "‹0A›") }

// Title names the entry in one line that is safe for a terminal.
func (e ReviewEntry) Title() string { return e.Kind + " " + oneLine(e.Summary) }

// Text is all that approving the entry covers, safe for a terminal.
func (e ReviewEntry) Text() string { return Quoted("  ", e.Content) }

// Quoted puts a bar before each line, so that a folder's or a pack's text cannot pass for mentask's.
func Quoted(indent, text string) string {
	var b strings.Builder
	for line := range strings.Lines(termtext.Reveal(text)) {
		fmt.Fprintf(&b, "%s│ %s\n", indent, strings.TrimSuffix(line, "\n"))
	}
	return b.String()
}
