package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// TestMain lets the test binary stand in for a server's program.
func TestMain(m *testing.M) {
	switch kind := os.Getenv("MOCK_SERVER"); kind {
	case "":
		os.Exit(m.Run())
	case "usual":
		fmt.Println("listening on stdio")
		fmt.Println(`{"level":"info","msg":"a log line"}`)
		fmt.Fprintln(os.Stderr, "started")
		_ = mockServer().Run(context.Background(), &sdk.StdioTransport{})
	case "latest":
		s := sdk.NewServer(&sdk.Implementation{Name: kind}, &sdk.ServerOptions{SupportedProtocolVersions: []string{"2026-07-28"}})
		addTool(s, "echo", echo)
		_ = s.Run(context.Background(), &sdk.StdioTransport{})
	case "silent":
		time.Sleep(time.Hour)
	case "listing":
		serveListing(os.Getenv("MOCK_LIST"))
	}
}

const png = "\x89PNG\r\n\x1a\n0000"

func text(s string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: s}}}
}

func echo(_ context.Context, req *sdk.CallToolRequest) *sdk.CallToolResult {
	return text(string(req.Params.Arguments))
}

func addTool(s *sdk.Server, name string, run func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult) {
	tool := &sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
	s.AddTool(tool, func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return run(ctx, req), nil
	})
}

func mockServer() *sdk.Server {
	type request = *sdk.CallToolRequest
	s := sdk.NewServer(&sdk.Implementation{Name: "mock"}, &sdk.ServerOptions{PageSize: 2})
	cancelled := make(chan struct{}, 1)
	addTool(s, "echo", echo)
	addTool(s, "fail", func(context.Context, request) *sdk.CallToolResult {
		res := text("no luck")
		res.IsError = true
		return res
	})
	addTool(s, "picture", func(context.Context, request) *sdk.CallToolResult {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.ImageContent{MIMEType: "image/jpeg", Data: []byte(png)}}}
	})
	addTool(s, "crash", func(context.Context, request) *sdk.CallToolResult {
		fmt.Fprintln(os.Stderr, "going down")
		os.Exit(3)
		return nil
	})
	addTool(s, "spawn", func(context.Context, request) *sdk.CallToolResult {
		child := exec.Command("sleep", "600")
		child.Stdout = os.Stdout
		_ = child.Start()
		return text(fmt.Sprint(os.Getpid(), child.Process.Pid))
	})
	addTool(s, "grow", func(context.Context, request) *sdk.CallToolResult {
		addTool(s, "grown", echo)
		s.RemoveTools("grow")
		return text("ok")
	})
	addTool(s, "block", func(ctx context.Context, req request) *sdk.CallToolResult {
		_ = req.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Progress: 1, Total: 2, Message: "halfway"})
		<-ctx.Done()
		cancelled <- struct{}{}
		return text("cancelled")
	})
	addTool(s, "await_cancel", func(context.Context, request) *sdk.CallToolResult {
		<-cancelled
		return text("it was cancelled")
	})
	s.AddResource(&sdk.Resource{URI: "note://a", Name: "a", Description: "the first"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: "note://a", Text: "alpha"}}}, nil
	})
	s.AddPrompt(&sdk.Prompt{Name: "review", Arguments: []*sdk.PromptArgument{{Name: "file", Required: true}, {Name: "focus"}}},
		func(_ context.Context, req *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
			args := req.Params.Arguments
			return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: args["file"] + "|" + args["focus"]}}}}, nil
		})
	return s
}

// serveListing is an old, strict server that offers list and exits on a request
// that it does not know.
func serveListing(list string) {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var req struct {
			ID     json.RawMessage
			Method string
		}
		_ = json.Unmarshal(lines.Bytes(), &req)
		result, known := map[string]string{
			"initialize": `{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"old"}}`,
			"tools/list": list,
		}[req.Method]
		if req.ID == nil {
			continue
		} else if !known {
			os.Exit(1)
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\r\n", req.ID, result)
	}
}

func program(t testing.TB, name, kind string, env ...string) Server {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return Server{Name: name, Command: self, Env: append(append(os.Environ(), "MOCK_SERVER="+kind), env...)}
}

// rig is a client whose gate allows everything and remembers what it was asked.
type rig struct {
	*Client
	t       testing.TB
	asked   trust.Request
	changes chan struct{}
}

func newRig(t testing.TB) *rig {
	r := &rig{t: t, changes: make(chan struct{}, 1)}
	r.Client = &Client{
		Registry: tools.NewRegistry(tools.Options{Gate: func(_ context.Context, req trust.Request) (trust.Grant, error) {
			r.asked = req
			return trust.Grant{}, nil
		}}),
		Changed: func(Status) {
			select {
			case r.changes <- struct{}{}:
			default:
			}
		},
	}
	t.Cleanup(r.Close)
	return r
}

func (r *rig) start(servers ...Server) *rig {
	r.t.Helper()
	r.Set(servers)
	if late := r.Wait(r.t.Context(), nil); late != nil {
		r.t.Fatal(late)
	}
	return r
}

// until waits for the first server to reach a condition.
func (r *rig) until(reached func(Status) bool) {
	r.t.Helper()
	for !reached(r.Status()[0]) {
		select {
		case <-r.changes:
		case <-time.After(time.Minute):
			r.t.Fatalf("stuck at %+v", r.Status())
		}
	}
}

func (r *rig) call(name, args string) tools.Result {
	return r.Registry.Call(r.t.Context(), tools.Call{Name: name, Arguments: json.RawMessage(args), Emit: func(event.Event) {}})
}

func (r *rig) want(name, args, content string, isError bool) {
	r.t.Helper()
	if res := r.call(name, args); !strings.Contains(res.Content, content) || res.IsError != isError {
		r.t.Fatalf("%s = %q, error %v; want %q, error %v\n%+v", name, res.Content, res.IsError, content, isError, r.Status())
	}
}
