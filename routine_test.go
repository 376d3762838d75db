package mentask_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask"
	"github.com/mentask-go/mentask/internal/provider"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

const greetSource = `// Greets.
package greet

import "context"

type Input struct{ Name string }

func Run(ctx context.Context, in Input) (string, error) { return "Hello, " + in.Name, nil }
`

func TestARoutineAnswersAnEmbedderWithNoModel(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasSuffix(name, "_KEY") || strings.HasPrefix(name, "MENTASK_") {
			t.Setenv(name, "")
		}
	}
	const routines = `[{"template": "Greet {name}", "values": {"name": "\\pL+"}, "input": {"Name": "{name}"}}]`
	workspace, state := paths.Real("/", t.TempDir()), paths.Real("/", t.TempDir())
	dirs, folder := paths.Dirs{Workspace: workspace}.WithState(state), filepath.Join(workspace, ".mentask", "plugins", "greet")
	if err := errors.Join(
		os.MkdirAll(folder, 0o777),
		os.WriteFile(filepath.Join(folder, "tool.go"), []byte(greetSource), 0o666),
		os.WriteFile(filepath.Join(folder, "routines.json"), []byte(routines), 0o666),
		trust.NewStore(dirs.TrustFile(), workspace, false).Trust(
			trust.Item{Kind: "plugin", Name: "greet", Content: greetSource + "\n// examples.json\n"},
			trust.Item{Kind: "routine", Name: "greet", Content: routines},
		),
	); err != nil {
		t.Fatal(err)
	}
	screen := tools.Hook{Name: "screen", Event: "screen", Run: func(_ context.Context, in tools.HookInput) (out tools.HookOutput, _ error) {
		if strings.Contains(in.Prompt, "Mallory") {
			out.Refuse = "not her"
		}
		return out, nil
	}}
	agent, err := mentask.New(t.Context(), mentask.Config{Workspace: workspace, StateDir: state, Mode: trust.Full, Hooks: []tools.Hook{screen}})
	if err != nil {
		t.Fatal(err)
	}
	defer agent.Close()

	c := agent.Conversation()
	if done, err := c.Run(t.Context(), llm.Message{Text: "Greet Ada"}); err != nil || done.Text != "Hello, Ada" {
		t.Errorf("got %+v, %v", done, err)
	}
	if _, err := c.Run(t.Context(), llm.Message{Text: "Greet Mallory"}); err == nil || !strings.Contains(err.Error(), "not her") {
		t.Errorf("the screen hook did not refuse: %v", err)
	}
	for _, prompt := range []llm.Message{{Text: "Greet Ada warmly"}, {Text: "Greet Ada", Note: "an attached file"}} {
		if _, err := c.Run(t.Context(), prompt); !errors.Is(err, provider.ErrNoModel) {
			t.Errorf("%+v did not go to the model: %v", prompt, err)
		}
	}
}
