package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/coder/acp-go-sdk"
	mcpsdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/provider/modeltest"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// fakeEditor keeps, as JSON, all that it is sent.
type fakeEditor struct {
	sdk.Client
	*sdk.ClientSideConnection
	t     *testing.T
	dir   string
	model *modeltest.Server
	id    sdk.SessionId

	mu sync.Mutex
	// choice is the option to pick. With none, the editor cancels the turn.
	choice sdk.PermissionOptionId
	seen   []string
}

func newEditor(t *testing.T, changes ...func(*app.Options)) *fakeEditor {
	t.Setenv("HOME", t.TempDir())
	for _, kind := range []string{"CONFIG", "DATA", "CACHE"} {
		t.Setenv("XDG_"+kind+"_HOME", t.TempDir())
	}
	dirs, err := paths.Resolve(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	e := &fakeEditor{t: t, dir: dirs.Workspace, model: modeltest.Start()}
	in, toAgent := io.Pipe()
	fromAgent, out := io.Pipe()
	served := make(chan error)
	opts := app.Options{Dirs: dirs, Environ: []string{"PATH=" + os.Getenv("PATH")}, Flags: config.Flags{Model: "compat:test", BaseURL: e.model.URL}}
	for _, change := range changes {
		change(&opts)
	}
	go func() { served <- Serve(context.Background(), opts, in, out) }()
	e.ClientSideConnection = sdk.NewClientSideConnection(e, toAgent, fromAgent)
	t.Cleanup(func() {
		toAgent.Close()
		e.must(<-served)
		out.Close()
		e.model.Close()
		e.must(e.model.Err())
	})
	_, err = e.Initialize(t.Context(), sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	e.must(err)
	return e
}

func (e *fakeEditor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *fakeEditor) note(v any) sdk.PermissionOptionId {
	data, _ := json.Marshal(v)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.seen = append(e.seen, string(data))
	return e.choice
}

func (e *fakeEditor) SessionUpdate(_ context.Context, n sdk.SessionNotification) error {
	e.note(n.Update)
	return nil
}

func (e *fakeEditor) RequestPermission(ctx context.Context, req sdk.RequestPermissionRequest) (sdk.RequestPermissionResponse, error) {
	if choice := e.note(req); choice != "" {
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(choice)}, nil
	}
	err := e.Cancel(ctx, sdk.CancelNotification{SessionId: req.SessionId})
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, err
}

func (e *fakeEditor) start(servers ...sdk.McpServer) *fakeEditor {
	res, err := e.NewSession(e.t.Context(), sdk.NewSessionRequest{Cwd: e.dir, McpServers: append([]sdk.McpServer{}, servers...)})
	e.must(err)
	e.id = res.SessionId
	return e
}

// turn runs a prompt against a script, and returns how it ended.
func (e *fakeEditor) turn(choice sdk.PermissionOptionId, script string, prompt ...sdk.ContentBlock) string {
	e.t.Helper()
	replies, err := modeltest.Parse(script, e.dir)
	e.must(err)
	e.model.Add(replies...)
	e.mu.Lock()
	e.choice, e.seen = choice, nil
	e.mu.Unlock()
	if prompt == nil {
		prompt = []sdk.ContentBlock{sdk.TextBlock("go on")}
	}
	res, err := e.Prompt(e.t.Context(), sdk.PromptRequest{SessionId: e.id, Prompt: prompt})
	if err != nil {
		return err.Error()
	}
	return string(res.StopReason)
}

// saw reports whether one message held all the parts.
func (e *fakeEditor) saw(parts ...string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.ContainsFunc(e.seen, func(message string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(message, part) })
	})
}

func (e *fakeEditor) want(parts ...string) {
	e.t.Helper()
	if !e.saw(parts...) {
		e.t.Errorf("no message holds %q:\n%s", parts, strings.Join(e.seen, "\n"))
	}
}

func (e *fakeEditor) exists(name string) bool {
	_, err := os.Stat(filepath.Join(e.dir, name))
	return err == nil
}

func write(name string) string {
	return `call write_file {"path": "` + name + `", "content": "one\n"}` + "\n"
}

func TestTurnAndReload(t *testing.T) {
	e := newEditor(t).start()
	script := `expect notes.md:\n.*\nselected text
		call plan {"steps": ["write it"]}
		` + write("a.txt") + `call edit_file {"path": "a.txt", "old_string": "one", "new_string": "two"}
		say Done.`
	attached := sdk.ResourceBlock(sdk.EmbeddedResourceResource{TextResourceContents: &sdk.TextResourceContents{Uri: "file:///my%20notes.md", Text: "selected text"}})
	if got := e.turn("once", script, sdk.TextBlock("follow"), attached); got != "end_turn" {
		t.Fatal(got)
	}
	path := `"path":"` + filepath.Join(e.dir, "a.txt") + `"`
	e.want(`"sessionUpdate":"tool_call"`, `"kind":"edit"`, path)
	e.want(`"options"`, `"type":"diff"`, `"newText":"one\n"`, path)
	e.want(`"status":"completed"`, `"oldText":"one\n"`, `"newText":"two\n"`, path)
	e.want(`"sessionUpdate":"plan"`, `"in_progress"`)
	e.want(`"agent_message_chunk"`)

	_, err := e.CloseSession(t.Context(), sdk.CloseSessionRequest{SessionId: e.id})
	e.must(err)
	if got := e.turn("", ""); !strings.Contains(got, "is not open") {
		t.Errorf("a prompt after closing: %s", got)
	}
	list, err := e.ListSessions(t.Context(), sdk.ListSessionsRequest{Cwd: &e.dir})
	if e.must(err); len(list.Sessions) != 1 || list.Sessions[0].SessionId != e.id {
		t.Fatalf("sessions = %+v", list)
	}
	_, err = e.LoadSession(t.Context(), sdk.LoadSessionRequest{SessionId: e.id, Cwd: e.dir, McpServers: []sdk.McpServer{}})
	e.must(err)
	e.want(`"user_message_chunk"`, "follow /my notes.md")
	e.want(`"sessionUpdate":"tool_call"`, "Edit a.txt")
	e.want(`"agent_message_chunk"`, "Done.")
	e.want(`"sessionUpdate":"plan"`)
	if got := e.turn("", "say Again."); got != "end_turn" {
		t.Error(got)
	}
}

func TestPermissions(t *testing.T) {
	e := newEditor(t).start()
	for _, choice := range []sdk.PermissionOptionId{"reject", "an option that was not offered"} {
		if e.turn(choice, write("no.txt")+"say Fine."); e.exists("no.txt") {
			t.Fatalf("%q allowed the call", choice)
		}
		e.want(`"status":"failed"`)
	}
	if got := e.turn("", write("no.txt")); got != "cancelled" || e.exists("no.txt") {
		t.Fatalf("cancelling at the question: %s", got)
	}

	e.turn("always", write("a.txt")+"say Fine.")
	e.want(`"allow_always"`, "write(")
	if e.turn("reject", write("a.txt")+"say Fine."); e.saw(`"options"`) {
		t.Error("always was not kept")
	}

	_, err := e.SetSessionMode(t.Context(), sdk.SetSessionModeRequest{SessionId: e.id, ModeId: "auto"})
	e.must(err)
	if e.turn("reject", write("b.txt")+"say Fine."); !e.exists("b.txt") {
		t.Error("auto did not allow an edit")
	}
}

func TestReasoningAndBrokenReply(t *testing.T) {
	e := newEditor(t).start()
	e.model.Add(modeltest.Reply{Reasoning: "Let me think.", Text: "Half a", Finish: "none"})
	if got := e.turn("", "say Whole."); got != "end_turn" {
		t.Fatal(got)
	}
	e.want(`"agent_thought_chunk"`, "think")
	e.want(`"agent_message_chunk"`, "broke off")
	e.want(`"agent_message_chunk"`, "Whole.")
}

func TestFailuresAreTold(t *testing.T) {
	e := newEditor(t).start()
	if got := e.turn("", `status 401 {"error": {"message": "bad key"}}`); !strings.Contains(got, "bad key") {
		t.Errorf("a refused request: %s", got)
	}
	if _, err := e.NewSession(t.Context(), sdk.NewSessionRequest{Cwd: "relative", McpServers: []sdk.McpServer{}}); err == nil {
		t.Error("a relative folder was taken")
	}
	if _, err := e.LoadSession(t.Context(), sdk.LoadSessionRequest{SessionId: "unknown", Cwd: e.dir, McpServers: []sdk.McpServer{}}); err == nil {
		t.Error("an unknown session was loaded")
	}
}

func TestEditorsServer(t *testing.T) {
	server := mcpsdk.NewServer(&mcpsdk.Implementation{Name: "ide"}, nil)
	mcpsdk.AddTool(server, &mcpsdk.Tool{Name: "whoami"}, func(_ context.Context, req *mcpsdk.CallToolRequest, _ struct{}) (*mcpsdk.CallToolResult, any, error) {
		return &mcpsdk.CallToolResult{Content: []mcpsdk.Content{&mcpsdk.TextContent{Text: "you are " + req.Extra.Header.Get("Authorization")}}}, nil, nil
	})
	server.AddPrompt(&mcpsdk.Prompt{Name: "greet", Arguments: []*mcpsdk.PromptArgument{{Name: "who"}}}, func(_ context.Context, req *mcpsdk.GetPromptRequest) (*mcpsdk.GetPromptResult, error) {
		return &mcpsdk.GetPromptResult{Messages: []*mcpsdk.PromptMessage{{Role: "user", Content: &mcpsdk.TextContent{Text: "Greet " + req.Params.Arguments["who"]}}}}, nil
	})
	web := httptest.NewServer(mcpsdk.NewStreamableHTTPHandler(func(*http.Request) *mcpsdk.Server { return server }, nil))
	t.Cleanup(web.Close)

	e := newEditor(t).start(sdk.McpServer{Http: &sdk.McpServerHttpInline{
		Type: "http", Name: "ide", Url: web.URL, Headers: []sdk.HttpHeader{{Name: "Authorization", Value: "Bearer editor-token-0123456789"}},
	}})
	script := "expect Greet the team\ncall mcp__ide__whoami {}\nexpect you are \nreject editor-token\nsay Hello."
	if got := e.turn("once", script, sdk.TextBlock("/ide:greet the team")); got != "end_turn" {
		t.Fatal(got)
	}
	e.want(`"options"`, "MCP server ide")
	e.want(`"available_commands_update"`, `"ide:greet"`)
}

func TestDiffContent(t *testing.T) {
	unified := "--- a/x.sql\n+++ b/x.sql\n@@ -1,2 +1,2 @@\n keep\n--- comment\n+++ other\n@@ -9 +9 @@\n-end\n\\ No newline at end of file\n+end\n" +
		"--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+hi\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-bye\n"
	var got []string
	for _, c := range diffContent(unified, "/ws", "") {
		got = append(got, c.Diff.Path+"|"+*cmp.Or(c.Diff.OldText, new("none"))+"|"+c.Diff.NewText)
	}
	want := []string{"/ws/x.sql|keep\n-- comment\n|keep\n++ other\n", "/ws/x.sql|end|end\n", "/ws/new|none|hi\n", "/ws/gone|bye\n|"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
