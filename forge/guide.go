package forge

import (
	_ "embed" // for the texts that the model reads
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/tools"
)

var (
	//go:embed prompts/forge_plugin.txt
	forgeDescription string
	//go:embed prompts/run_go.txt
	runGoDescription string
	//go:embed prompts/guide.txt
	guide string
)

// rejection is an error for the model. It brings the part of the guide that bears
// on it, once in a conversation, so that only those who need a part pay for it.
func (f *Forge) rejection(call *tools.Call, outcome string, err error) error {
	if topic := fault.TopicOf(err); topic != "" {
		if _, had := f.guided.LoadOrStore([2]string{call.Session, string(topic)}, true); !had {
			outcome += "\n\n" + guidePart(topic)
		}
	}
	return fmt.Errorf("%w\n%s", err, outcome)
}

// guidePart returns the text below a heading "== topic" of the guide.
func guidePart(topic fault.Topic) string {
	_, rest, _ := strings.Cut(guide, "== "+string(topic)+"\n")
	part, _, _ := strings.Cut(rest, "\n== ")
	return strings.TrimSpace(part)
}

// quoteSource adds the line that an error points at: a model cannot count lines.
func quoteSource(err error, source []byte) error {
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, plugin.SourceFile+":") {
			lines[i] = plugin.Quote(line, plugin.SourceFile, source)
		}
	}
	return &fault.Error{Stage: fault.StageOf(err), Message: strings.Join(lines, "\n"), Topic: fault.TopicOf(err)}
}

// unfenced takes source out of the Markdown fence that small models put around it.
func unfenced(source string) []byte {
	if text := strings.TrimSpace(source); strings.HasPrefix(text, "```") && strings.HasSuffix(text, "\n```") {
		_, source, _ = strings.Cut(strings.TrimSuffix(text, "```"), "\n")
	}
	return []byte(source)
}
