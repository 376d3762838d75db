package mentask_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask"
	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

func TestMain(m *testing.M) {
	mentask.WorkerMain() // in a program, this is the first line of main
	os.Exit(m.Run())
}

// An agent with a real provider, the forge, and a tool and a hook of its own.
// Only the server behind the provider is a stand-in.
func Example() {
	if err := runAgent(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ticket: ok
	// forge_plugin: ok
	// shout: ok
	// run_shell_command: refused by hook no-shell: commands are off
	// TICKET 7: THE KILN IS COLD
}

func runAgent(ctx context.Context) error {
	server := standIn()
	defer server.Close()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	provider, err := mentask.OpenProvider(ctx, "compat:example", server.URL, "")
	if err != nil {
		return err
	}

	type ticketInput struct {
		Number int `json:"number"`
	}
	ticket := tools.New("ticket", "Reads a ticket.",
		func(context.Context, *tools.Call, ticketInput) (trust.Access, error) {
			return trust.Access{}, nil // it touches nothing that the gate guards
		},
		func(_ context.Context, _ *tools.Call, in ticketInput) (tools.Result, error) {
			return tools.Result{Content: fmt.Sprintf("ticket %d: the kiln is cold", in.Number)}, nil
		})
	noShell := tools.Hook{
		Name: "no-shell", Event: "toolcall", Match: "run_shell_command",
		Run: func(context.Context, tools.HookInput) (tools.HookOutput, error) {
			return tools.HookOutput{Refuse: "commands are off"}, nil
		},
	}

	agent, err := mentask.New(ctx, mentask.Config{
		Workspace: dir, StateDir: filepath.Join(dir, "state"),
		Provider: provider, Trust: true,
		Tools: []tools.Tool{ticket}, Hooks: []tools.Hook{noShell},
		Ask: func(_ context.Context, q trust.Question) (trust.Answer, error) {
			return trust.Answer{Allow: q.Tool == "forge_plugin" || q.Tool == "shout"}, nil
		},
		Emit: func(e event.Event) {
			switch {
			case e.Type == event.ToolResult && e.IsError:
				fmt.Printf("%s: %s\n", e.Name, e.Content)
			case e.Type == event.ToolResult:
				fmt.Printf("%s: ok\n", e.Name)
			}
		},
	})
	if err != nil {
		return err
	}
	defer agent.Close()

	done, err := agent.Run(ctx, "Read ticket 7 out loud.")
	fmt.Println(done.Text)
	return err
}

const shoutSource = `// Says a text loudly.
package shout

import (
	"context"
	"strings"
)

type Input struct{ Text string }

func Run(ctx context.Context, in Input) (string, error) { return strings.ToUpper(in.Text), nil }
`

// standIn speaks Chat Completions. It makes four calls, each built from the
// results so far, and then answers.
func standIn() *httptest.Server {
	type object = map[string]any
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var req struct {
			Messages []struct{ Role, Content string }
		}
		if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		var results []string
		for _, m := range req.Messages {
			if m.Role == "tool" {
				results = append(results, m.Content)
			}
		}
		call := func(name string, args object) object {
			text, _ := json.Marshal(args)
			return object{"tool_calls": []object{{"function": object{"name": name, "arguments": string(text)}}}}
		}
		var delta object
		switch len(results) {
		case 0:
			delta = call("ticket", object{"number": 7})
		case 1:
			delta = call("forge_plugin", object{"name": "shout", "source": shoutSource, "examples": []object{{"input": object{"Text": "a"}, "want": "A"}}})
		case 2:
			delta = call("shout", object{"Text": results[0]})
		case 3:
			delta = call("run_shell_command", object{"command": "date"})
		default:
			delta = object{"content": strings.Trim(results[2], `"`)}
		}
		chunk, _ := json.Marshal(object{"choices": []object{{"delta": delta, "finish_reason": "stop"}}})
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", chunk)
	}))
}
