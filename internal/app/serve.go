package app

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/builtin/toolbox"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/mcp"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// ServeMCP offers the forge and the plugins to the MCP client on in and out.
//
// The client sees a registry of its own, so that neither call_tool nor
// find_tools leads it to a file or shell tool. Its tools only pass calls on to
// the workspace's registry, where hooks and the gate apply.
func (s *Session) ServeMCP(ctx context.Context, in io.Reader, out io.Writer) error {
	s.StartMCP(func(string) bool { return false })
	if !slices.ContainsFunc(s.config().Settings, func(set config.Setting) bool { return set.Key == "mode" }) {
		s.SetMode(trust.Auto)
	}
	offered := tools.NewRegistry(tools.Options{Scrub: s.Scrub, Gate: func(context.Context, trust.Request) (trust.Grant, error) {
		return trust.Grant{}, nil
	}})
	offered.Set("find", toolbox.New(toolbox.Options{Registry: offered, Store: s.store}).Tools(), nil)

	var mu sync.Mutex
	var mirror func()
	changed := make(chan struct{}, 1)
	mirror = func() {
		mu.Lock()
		defer mu.Unlock()
		offered.Set("forge", s.relays(mirror), nil)
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	s.pluginsChanged.Store(&mirror)
	mirror()
	return mcp.Serve(ctx, offered, in, out, s.opts.Version, changed)
}

// relays stand for the forge's tools, and call after when a call is over.
func (s *Session) relays(after func()) []tools.Tool {
	relay := func(ctx context.Context, outer *tools.Call) (res tools.Result, _ error) {
		defer after()
		s.refresh()
		s.undoable(outer.Name+", called over MCP", func() {
			res = s.registry.Call(ctx, tools.Call{
				ID: outer.ID, Name: outer.Name, Arguments: outer.Arguments, Session: outer.Session,
				Emit: func(e event.Event) { s.count(e); s.emit(e); outer.Emit(e) },
			})
		})
		return res, nil
	}
	var all []tools.Tool
	for _, t := range s.registry.Tools() {
		if t.Layer == tools.Forged || t.Name == "forge_plugin" || t.Name == "run_go" {
			t.Access, t.Run = nil, relay
			all = append(all, t)
		}
	}
	return all
}
