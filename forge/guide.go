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

type guideKey struct {
	session string
	topic   fault.Topic
}

// rejection words err for the model, followed by outcome. It adds the part of the
// guide on the error's topic, once a conversation, so that the guide costs tokens only
// when it is needed.
func (f *Forge) rejection(call *tools.Call, outcome string, err error) error {
	if topic := fault.TopicOf(err); topic != "" {
		if _, had := f.guideSent.LoadOrStore(guideKey{call.Session, topic}, true); !had {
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

// stripFence takes source out of the Markdown fence that small models put around it.
func stripFence(source string) []byte {
	if text := strings.TrimSpace(source); strings.HasPrefix(text, "```") && strings.HasSuffix(text, "\n```") {
		_, source, _ = strings.Cut(strings.TrimSuffix(text, "```"), "\n")
	}
	return []byte(source)
}
