// Package export writes a stored conversation for people to read. What it
// returns holds no control sequence, so it is safe to print, now or from a file.
package export

import (
	"fmt"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/llm"
)

const restartNote = "The context starts again here, after a summary or a rewind."

// Plain is the short form: each call takes a line, and its result a few.
func Plain(c store.Conversation, entries []store.Entry) string {
	var out strings.Builder
	fmt.Fprintln(&out, heading(c))
	for i, e := range entries {
		text := strings.TrimSpace(termtext.Clean(e.Text))
		switch {
		case e.Role == llm.System && i > 0:
			fmt.Fprintf(&out, "\n[%s]\n", restartNote)
		case e.Role == llm.User && text+imageMarks(e) != "":
			fmt.Fprintf(&out, "\n> %s%s\n\n", strings.ReplaceAll(text, "\n", "\n> "), imageMarks(e))
		case e.Role == llm.Assistant:
			if text != "" {
				fmt.Fprintln(&out, text)
			}
			for _, call := range e.Calls {
				fmt.Fprintf(&out, "→ %s\n", shorten(termtext.Line(call.Name+" "+string(call.Arguments))))
			}
		case e.Role == llm.Tool:
			writeResult(&out, e, text)
		}
	}
	return out.String()
}

func writeResult(out *strings.Builder, e store.Entry, text string) {
	const shown = 3
	if e.IsError {
		text = "failed: " + text
	}
	lines := strings.Split(text, "\n")
	for _, line := range lines[:min(len(lines), shown)] {
		fmt.Fprintf(out, "    %s\n", shorten(line))
	}
	if len(lines) > shown {
		fmt.Fprintf(out, "    … %d lines in all\n", len(lines))
	}
}

func shorten(line string) string {
	const width = 120
	if short := fmt.Sprintf("%.*s", width, line); short != line {
		return short + "…"
	}
	return line
}

// Markdown has every prompt, reply, call and result in full.
func Markdown(c store.Conversation, entries []store.Entry) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n\n%s\n", termtext.Line(c.Title), heading(c))
	var speaker llm.Role
	for i, e := range entries {
		text := strings.TrimRight(termtext.Clean(e.Text), "\n")
		switch {
		case e.Role == llm.System && i > 0:
			fmt.Fprintf(&out, "\n---\n\n*%s*\n", restartNote)
		case e.Role == llm.User && text+imageMarks(e) != "":
			fmt.Fprintf(&out, "\n## User\n\n%s%s\n", closeFence(text), imageMarks(e))
			speaker = e.Role
		case e.Role == llm.Assistant:
			if speaker != e.Role {
				fmt.Fprint(&out, "\n## Assistant\n")
			}
			writeReply(&out, e, text)
			speaker = e.Role
		case e.Role == llm.Tool && e.IsError:
			fmt.Fprintf(&out, "\nError from `%s`:\n\n%s\n", termtext.Line(e.Name), Fenced("", text))
		case e.Role == llm.Tool:
			fmt.Fprintf(&out, "\nResult of `%s`%s:\n\n%s\n", termtext.Line(e.Name), imageMarks(e), Fenced("", text))
		}
	}
	return out.String()
}

func writeReply(out *strings.Builder, e store.Entry, text string) {
	if reasoning := strings.TrimSpace(termtext.Clean(e.Reasoning)); reasoning != "" {
		fmt.Fprintf(out, "\n> %s\n", strings.ReplaceAll(reasoning, "\n", "\n> "))
	}
	if text != "" {
		fmt.Fprintf(out, "\n%s\n", closeFence(text))
	}
	for _, call := range e.Calls {
		fmt.Fprintf(out, "\nCall to `%s`:\n\n%s\n", termtext.Line(call.Name), Fenced("json", termtext.Clean(string(call.Arguments))))
	}
}

func heading(c store.Conversation) string {
	return termtext.Line(fmt.Sprintf("Conversation %s in %s, %s %s", c.ID, c.Workspace, c.Created.Format(time.DateTime), c.Model))
}

func imageMarks(e store.Entry) string {
	return strings.Repeat(" [image]", len(e.Images))
}

// Fenced makes text a Markdown code block, with a fence longer than any in it.
func Fenced(language, text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}

// closeFence closes a code block that text leaves open, as a reply that was cut off
// does. Otherwise the rest of the page would be shown as code.
func closeFence(text string) string {
	open := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		rest := strings.TrimLeft(line, "`")
		switch fence := line[:len(line)-len(rest)]; {
		case open == "" && len(fence) >= 3 && !strings.Contains(rest, "`"):
			open = fence
		case len(fence) >= len(open) && rest == "":
			open = ""
		}
	}
	return strings.TrimSuffix(text+"\n"+open, "\n")
}
