package orchestrator

import (
	"embed"
	"strings"
)

//go:embed prompts/*.txt
var prompts embed.FS

// prompt returns an embedded text, or "" if there is none of that name.
func prompt(name string) string {
	text, _ := prompts.ReadFile("prompts/" + name + ".txt")
	return strings.TrimSpace(string(text))
}

// asNote marks text as the agent's, so that the model does not take it for the user's.
func asNote(text string) string {
	if text == "" {
		return ""
	}
	return "<mentask>\n" + text + "\n</mentask>"
}

func join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n\n" + b
}
