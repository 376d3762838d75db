package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/mcp/internal/link"
	"github.com/mentask-go/mentask/tools"
)

// Serve offers the tools of a registry to the MCP client that speaks on in and
// out, until it hangs up or ctx ends. Each call takes the registry's whole path.
// The client is told when the tools change: they are looked at after each call,
// and whenever changed, which may be nil, delivers.
func Serve(ctx context.Context, registry *tools.Registry, in io.Reader, out io.Writer, version string, changed <-chan struct{}) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &service{ctx: ctx, registry: registry, session: "mcp-" + rand.Text()[:12], server: sdk.NewServer(implementation(version), &sdk.ServerOptions{
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}},
	})}
	s.publish()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-changed:
				s.publish()
			}
		}
	}()
	err := s.server.Run(ctx, link.AnswerAfterEOF(&sdk.IOTransport{
		Reader: link.Messages(in, io.Discard, func() {}), Writer: nopCloser{out}, MaxLineLength: -1,
	}))
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

type service struct {
	// ctx ends when Serve returns, and with it every call.
	ctx      context.Context
	registry *tools.Registry
	server   *sdk.Server
	session  string

	mu        sync.Mutex
	published map[string]tools.Tool
}

// publish brings the server's list up to date, which notifies the client.
func (s *service) publish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := map[string]tools.Tool{}
	for _, t := range s.registry.Tools() {
		old, known := s.published[t.Name]
		if known && old.Description == t.Description && bytes.Equal(old.Schema, t.Schema) || s.add(t) {
			current[t.Name] = t
			delete(s.published, t.Name)
		}
	}
	for name := range s.published {
		s.server.RemoveTools(name)
	}
	s.published = current
}

// add reports false for a tool whose schema the SDK rejects, which it does by panicking.
func (s *service) add(t tools.Tool) (ok bool) {
	defer func() { ok = recover() == nil }()
	s.server.AddTool(&sdk.Tool{Name: t.Name, Description: t.Description, InputSchema: t.Schema}, s.call)
	return true
}

func (s *service) call(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	res := s.registry.Call(ctx, tools.Call{
		Name: req.Params.Name, Arguments: req.Params.Arguments, Session: s.session, Emit: progressReporter(ctx, req),
	})
	s.publish()
	out := &sdk.CallToolResult{IsError: res.IsError, Content: []sdk.Content{&sdk.TextContent{Text: res.Content}}}
	if res.Note != "" {
		out.Content = append(out.Content, &sdk.TextContent{Text: res.Note})
	}
	for _, image := range res.Images {
		out.Content = append(out.Content, &sdk.ImageContent{MIMEType: image.MediaType, Data: image.Data})
	}
	return out, nil
}

// progressReporter passes a call's progress on, if the client asked for it.
func progressReporter(ctx context.Context, req *sdk.CallToolRequest) func(event.Event) {
	token := req.Params.GetProgressToken()
	var mu sync.Mutex
	var steps float64
	return func(e event.Event) {
		if token == nil || e.Type != event.Progress {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		steps++
		// If the client is gone, the call's own answer finds that out.
		_ = req.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{
			ProgressToken: token, Progress: steps, Message: strings.TrimSpace(e.Name + " " + e.Text),
		})
	}
}
