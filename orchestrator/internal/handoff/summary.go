package handoff

import (
	"context"
	_ "embed" // for the instructions
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/llm"
)

//go:embed summary.txt
var instructions string

// mostPieces bounds what one summary can cost. A longer history is a sign that
// the window was misjudged, and gets the list of facts.
const mostPieces = 6

// summarise reads the history in pieces that fit the window, each time
// extending the summary so far.
func summarise(ctx context.Context, job Job, old []llm.Message, size int) (string, error) {
	system := fmt.Sprintf("%sKeep it under %d words.", instructions, max(size/2, 50))
	if job.Focus != "" {
		system += "\nThe user wants it to focus on: " + job.Focus
	}
	all := pieces(old, bytesFor(job.Window*3/5-size-Tokens(llm.Message{Text: system})))
	if len(all) > mostPieces {
		return "", errors.New("the history is too long for this model")
	}
	summary := ""
	for _, piece := range all {
		text := "<transcript>\n" + piece + "</transcript>\n\nWrite the summary now."
		if summary != "" {
			text = "The summary so far, to be merged into yours:\n" + summary + "\n\n" + text
		}
		reply, err := job.Ask(ctx, llm.Request{System: system, Messages: []llm.Message{{Role: llm.User, Text: text}}})
		if err != nil {
			return "", err
		}
		if summary = clip(strings.TrimSpace(reply), max(bytesFor(size), 600)); summary == "" {
			return "", errors.New("it was empty")
		}
	}
	return summary + unsupported(summary, job.Messages), nil
}

// pieces renders the messages as text, in runs of at most size bytes.
func pieces(msgs []llm.Message, size int) []string {
	const mostOfOutput = 2000 // bytes
	size = max(size, 1000)
	var all []string
	var piece strings.Builder
	for _, m := range msgs {
		text := m.Content()
		if m.Role == llm.Tool {
			text = clip(text, mostOfOutput)
		}
		for _, c := range m.Calls {
			text += fmt.Sprintf("\n→ %s %s", c.Name, clip(string(c.Arguments), mostOfOutput/2))
		}
		text = fmt.Sprintf("[%s] %s\n", m.Role, clip(text, size-20))
		if piece.Len()+len(text) > size {
			all = append(all, piece.String())
			piece.Reset()
		}
		piece.WriteString(text)
	}
	return append(all, piece.String())
}

// values matches what a summary states exactly: quoted text, paths, hashes and
// long numbers.
var values = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`([^`\n]{2,200})`" + `|"([^"\n]{2,200})"|((?:[\w.-]+/)+[\w-]+\.\w+)|\b([0-9a-f]*\d[0-9a-f]{3,})\b`)
})

// unsupported flags the values in a summary that the transcript does not hold.
func unsupported(summary string, msgs []llm.Message) string {
	var transcript strings.Builder
	for _, m := range msgs {
		// An earlier summary is no evidence for the values that it had flagged.
		text, flags, _ := strings.Cut(m.Content(), flagged)
		for _, value := range quoted(strings.SplitN(flags, "\n", 2)[0]) {
			text = strings.ReplaceAll(text, value, "")
		}
		transcript.WriteString(text + "\n")
		for _, c := range m.Calls {
			transcript.WriteString(c.Name + " " + string(c.Arguments) + "\n" + strings.Join(arguments(c).all(), "\n") + "\n")
		}
	}
	var missing []string
	for _, value := range quoted(summary) {
		if marked := "`" + value + "`"; !strings.Contains(transcript.String(), value) && !slices.Contains(missing, marked) {
			missing = append(missing, marked)
		}
	}
	if len(missing) == 0 {
		return ""
	}
	return flagged + strings.Join(missing[:min(len(missing), 20)], ", ")
}

const flagged = "\n\nNot found in the transcript, so check before relying on them: "

func quoted(text string) []string {
	var found []string
	for _, groups := range values().FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Join(groups[1:], ""))
	}
	return found
}
