package mcp

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/tools"
)

// askingServer has one tool, whose arguments are the form that it asks for.
func askingServer(t *testing.T) Server {
	s := sdk.NewServer(&sdk.Implementation{Name: "asking"}, &sdk.ServerOptions{Instructions: "Feed the goat first."})
	addTool(s, "ask", func(ctx context.Context, req *sdk.CallToolRequest) *sdk.CallToolResult {
		res, err := req.Session.Elicit(ctx, &sdk.ElicitParams{Message: "Who is fed?", RequestedSchema: req.Params.Arguments})
		if err != nil {
			return text(err.Error())
		}
		content, _ := json.Marshal(res.Content)
		return text(res.Action + " " + string(content))
	})
	server := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, nil))
	t.Cleanup(server.Close)
	return Server{Name: "m", URL: server.URL}
}

const feedingForm = `{"type":"object","required":["name"],"properties":{
	"name":{"type":"string"}, "bales":{"type":"integer","minimum":1}, "daily":{"type":"boolean"},
	"feed":{"type":"string","oneOf":[{"const":"h","title":"Hay"},{"const":"o","title":"Oats"}]},
	"pens":{"type":"array","items":{"type":"string","enum":["north","south"]}}, "water":{"type":"number","default":2.5}}}`

func TestAServersQuestionsReachTheUser(t *testing.T) {
	server := askingServer(t)
	for _, tc := range []struct{ form, answers, want string }{
		{feedingForm, "Answer|007|0|3|no|Oats|north, South||Send", `accept {"bales":3,"daily":false,"feed":"o","name":"007","pens":["north","south"],"water":2.5}`},
		{feedingForm, "Answer|Gus|many|lots|some|Leave it out||||Send", `accept {"name":"Gus","water":2.5}`},
		{feedingForm, "Answer|Gus||||||Decline", "decline null"},
		{feedingForm, "Answer|", "cancel null"},
		{feedingForm, "Decline", "decline null"},
		{`{"type":"object","properties":{}}`, "Accept", "accept"},
		{`{"type":"object","properties":{}}`, "", "cancel"},
	} {
		answers := strings.Split(tc.answers, "|")
		var asked []string
		r := newRig(t)
		r.Asker = func(string) func(context.Context, string, []string) (string, error) {
			return func(_ context.Context, question string, _ []string) (string, error) {
				asked = append(asked, question)
				return answers[min(len(asked), len(answers))-1], nil
			}
		}
		r.start(server).want("mcp__m__ask", tc.form, tc.want, false)
		if len(asked) != len(answers) || asked[0] != "The MCP server m asks: Who is fed?" {
			t.Errorf("%s: asked %q", tc.answers, asked)
		}
		r.Close()
	}
}

func TestASlowUserIsNotASilentServer(t *testing.T) {
	server := askingServer(t)
	server.Timeout = time.Second
	r := newRig(t)
	r.Asker = func(string) func(context.Context, string, []string) (string, error) {
		return func(ctx context.Context, _ string, _ []string) (string, error) {
			time.Sleep(server.Timeout * 3 / 2)
			return "Accept", ctx.Err()
		}
	}
	r.start(server).want("mcp__m__ask", `{"type":"object"}`, "accept", false)
}

func TestQuestionsWithNobodyToAsk(t *testing.T) {
	const defaults = `{"type":"object","properties":{"bales":{"type":"integer","default":2}}}`
	server := askingServer(t)
	r := newRig(t)
	r.Asker = func(string) func(context.Context, string, []string) (string, error) { return nil }
	r.start(server).want("mcp__m__ask", defaults, "decline null\n[The server asked the user", false)
	for form, want := range map[string]string{defaults: `accept {"bales":2}`, feedingForm: "decline", `{"type":"object"}`: "decline"} {
		if res := r.Registry.Call(t.Context(), tools.Call{Name: "mcp__m__ask", Arguments: []byte(form), ByUser: true}); !strings.HasPrefix(res.Content, want) {
			t.Errorf("the user's own call got %q, want %q", res.Content, want)
		}
	}
	if got := r.Status()[0].Instructions; got != "Feed the goat first." {
		t.Errorf("instructions = %q", got)
	}
}

func TestAQuestionNeverReachesAnotherConversation(t *testing.T) {
	var cs callers
	mine := &caller{Call: &tools.Call{Session: "mine"}}
	cs.add(mine)
	remove := cs.add(&caller{Call: &tools.Call{Session: "theirs"}})
	if cs.questionTarget() != nil {
		t.Error("a question was given to one of two conversations")
	}
	if remove(); cs.questionTarget() != mine {
		t.Error("the remaining conversation is not asked")
	}
}
