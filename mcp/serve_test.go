package mcp

import (
	"context"
	"errors"
	"io"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

func TestServe(t *testing.T) {
	registry := tools.NewRegistry(tools.Options{Gate: func(_ context.Context, req trust.Request) (trust.Grant, error) {
		if req.Tool == "denied" || req.ByUser {
			return trust.Grant{}, errors.New("refused by a rule")
		}
		return trust.Grant{}, nil
	}})
	tool := func(name string, act func(context.Context)) tools.Tool {
		return tools.New(name, "", nil, func(ctx context.Context, _ *tools.Call, _ struct{}) (tools.Result, error) {
			act(ctx)
			return tools.Result{Content: name + " ran", Note: "a note"}, nil
		})
	}
	idle, blocked := func(context.Context) {}, make(chan struct{})
	registry.Set("test", []tools.Tool{
		tool("make", func(context.Context) { registry.Set("made", []tools.Tool{tool("made", idle)}, nil) }),
		tool("block", func(ctx context.Context) { close(blocked); <-ctx.Done() }),
		tool("denied", idle), {Name: "misshapen", Schema: []byte(`{"type":"array"}`)},
	}, nil)

	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	changed, told, served := make(chan struct{}), make(chan struct{}, 9), make(chan error)
	go func() { served <- Serve(t.Context(), registry, in, out, "1", changed) }()
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { told <- struct{}{} },
	})
	session, err := client.Connect(t.Context(), &sdk.IOTransport{Reader: fromServer, Writer: toServer}, &sdk.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	if err != nil {
		t.Fatal(err)
	}
	call := func(name string) string {
		res, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: name})
		if err != nil {
			return "unknown"
		}
		if !res.IsError && (len(res.Content) != 2 || res.Content[1].(*sdk.TextContent).Text != "a note") {
			t.Errorf("%s: the note is not the second text", name)
		}
		return map[bool]string{true: "error: "}[res.IsError] + res.Content[0].(*sdk.TextContent).Text
	}
	for _, step := range [][2]string{{"denied", "error: refused by a rule"}, {"misshapen", "unknown"}, {"make", "make ran"}, {"made", "made ran"}} {
		if got := call(step[0]); got != step[1] {
			t.Errorf("%s = %q, want %q", step[0], got, step[1])
		}
	}
	<-told
	registry.Set("made", nil, nil)
	changed <- struct{}{}
	if <-told; call("made") != "unknown" {
		t.Error("an unloaded tool is still offered")
	}

	go call("block")
	<-blocked
	toServer.Close()
	if err := <-served; err != nil {
		t.Errorf("hanging up during a call: %v", err)
	}
	out.Close()
}
