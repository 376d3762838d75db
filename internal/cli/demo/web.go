package demo

import (
	"context"
	_ "embed" // for what the scripted model "writes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/llm"
)

var (
	//go:embed count_actions.go.txt
	counterSource string
	//go:embed tour.txt
	tour string
)

// Prepare plays the demo silently in the empty folder root. It returns the options
// of that workspace with a scripted model, and the prompts to try there.
func Prepare(ctx context.Context, root string) (opts app.Options, prompts []string, err error) {
	dirs := paths.Under(paths.Real("/", root))
	for _, e := range exchanges() {
		prompts = append(prompts, e.prompt)
	}
	// The accepted routine answers this one.
	prompts = append(prompts, "Combine events/eu-*.csv into europe.csv, deduplicated and in UTC.")
	opts = app.Options{Dirs: dirs, Environ: []string{}, Flags: config.Flags{Mode: "manual"}, Session: app.SessionOptions{Provider: webModel{}}}
	return opts, prompts, playAll(ctx, dirs, io.Discard, func(event.Event) {})
}

// exchange is a prompt with the scripted replies to it. In a reply, "{result}" stands
// for the result of the latest call.
type exchange struct {
	prompt string
	steps  []llm.Message
}

func exchanges() []exchange {
	const readme = "# Events\n\nEach file in `events/` holds one region's events, with the columns\n`time`, `user` and `action`.\n\nTo merge files, run `/normalize_events PATTERN OUTPUT`.\n"
	example := object{"input": object{"pattern": "*.csv"}, "files": object{"a.csv": "time,user,action\n1,u1,buy\n2,u2,buy\n"}, "want": object{"buy": 2}}
	return []exchange{
		{"What is in this folder?", []llm.Message{
			step("I'll look at one of the files.", call("read_file", object{"path": "events/eu-01.csv", "limit": 8})),
			step(tour),
		}},
		{"Write a README for the data.", []llm.Message{
			step("", call("plan", object{"steps": []string{"Look at the data", "Write README.md"}}), call("read_file", object{"path": "events/us-01.csv", "limit": 4})),
			step("", call("plan", object{"done": []int{1}}), call("write_file", object{"path": "README.md", "content": readme})),
			step("", call("plan", object{"done": []int{2}})),
			step("I wrote `README.md`. To take it back, open **Changes** or type `/undo`."),
		}},
		{"Forge a tool that counts the actions.", []llm.Message{
			step("I'll write it with an example that it must pass.", call("forge_plugin", object{"name": "count_actions", "source": counterSource, "examples": []object{example}})),
			step("", call("call_tool", object{"name": "count_actions", "arguments": object{"pattern": "events/*.csv"}})),
			step("`count_actions` is in the **Toolbox** now. It counted:\n\n```json\n{result}\n```"),
		}},
	}
}

// webModel is the scripted model of the demo's page. It keeps no state, so that any
// number of conversations can share it.
type webModel struct{}

func (webModel) Model() llm.Model { return llm.Model{ID: modelID, Images: true} }

func (webModel) Stream(ctx context.Context, req llm.Request, delta func(llm.Delta)) (llm.Reply, error) {
	reply := nextStep(req.Messages)
	for i := range reply.Calls {
		reply.Calls[i].ID += fmt.Sprint("_", len(req.Messages))
	}
	for word := range strings.SplitAfterSeq(reply.Text, " ") {
		select {
		case <-time.After(15 * time.Millisecond): // slowly enough to watch
			delta(llm.Delta{Text: word})
		case <-ctx.Done():
			return llm.Reply{}, ctx.Err()
		}
	}
	return llm.Reply{Message: reply, Usage: estimate(req, reply)}, nil
}

func nextStep(messages []llm.Message) llm.Message {
	var prompt string
	var replies int
	var result llm.Message
	for _, m := range messages {
		switch {
		case m.Role == llm.User && m.Level != "":
			prompt, replies, result = m.Text, 0, llm.Message{}
		case m.Role == llm.Assistant:
			replies++
		case m.Role == llm.Tool && !result.IsError:
			result = m
		}
	}
	all := exchanges()
	i := slices.IndexFunc(all, func(e exchange) bool { return strings.EqualFold(e.prompt, strings.TrimSpace(prompt)) })
	if result.IsError {
		return step("That call did not go through, so I stopped there.")
	}
	if i < 0 || replies >= len(all[i].steps) {
		text := "This demo's model is a script. It knows only these prompts:\n\n"
		for _, e := range all {
			text += "- " + e.prompt + "\n"
		}
		return step(text + "\nFor a real one, set a key such as `ANTHROPIC_API_KEY`, and run `mentask serve`.")
	}
	reply := all[i].steps[replies]
	reply.Text = strings.ReplaceAll(reply.Text, "{result}", result.Text)
	return reply
}

// estimate counts four bytes of the real request and reply as a token.
func estimate(req llm.Request, reply llm.Message) llm.Usage {
	sent, _ := json.Marshal(req)       // these types always encode
	received, _ := json.Marshal(reply) // as above
	return llm.Usage{Input: len(sent) / 4, Output: len(received) / 4, Cost: new(0.0)}
}
