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

// rejection is an error for the model. The first in a conversation brings the
// guide, so that only those who need it pay for it.
func (f *Forge) rejection(call *tools.Call, outcome string, err error) error {
	if fault.StageOf(err) != fault.Trust {
		if _, had := f.guided.LoadOrStore(call.Session, true); !had {
			outcome += "\n\n" + strings.TrimSpace(guide)
		}
	}
	return fmt.Errorf("%w\n%s", err, outcome)
}

// quoteSource adds the line that an error points at: a model cannot count lines.
func quoteSource(err error, source []byte) error {
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, plugin.SourceFile+":") {
			lines[i] = plugin.Quote(line, plugin.SourceFile, source)
		}
	}
	return &fault.Error{Stage: fault.StageOf(err), Message: strings.Join(lines, "\n")}
}

// unfenced takes source out of the Markdown fence that small models put around it.
func unfenced(source string) []byte {
	if text := strings.TrimSpace(source); strings.HasPrefix(text, "```") && strings.HasSuffix(text, "\n```") {
		_, source, _ = strings.Cut(strings.TrimSuffix(text, "```"), "\n")
	}
	return []byte(source)
}
