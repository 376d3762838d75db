package forge

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/engine"
	"github.com/mentask-go/mentask/forge/internal/stdlib/host"
	"github.com/mentask-go/mentask/llm"
)

// Provider returns the model "plugin:NAME", whose replies come from the Complete
// of that plugin. Each request fails unless the plugin is loaded at that time.
func (f *Forge) Provider(name string) (llm.Provider, error) {
	p := pluginModel{f, name}
	if _, err := p.plugin(); err != nil {
		return nil, err
	}
	return p, nil
}

type pluginModel struct {
	forge *Forge
	name  string
}

func (p pluginModel) Model() llm.Model { return llm.Model{ID: "plugin:" + p.name} }

func (p pluginModel) plugin() (*pluginState, error) {
	p.forge.reloadIfStale(p.name)
	switch s := p.forge.find(p.name); {
	case s == nil:
		return nil, errNoPlugin(p.name)
	case s.status != statusLoaded:
		return nil, p.forge.checkCallable(s)
	case !s.provides(check.Complete):
		return nil, fmt.Errorf("the plugin %s is not a model: it lacks the line //mentask:provides complete", p.name)
	default:
		return s, nil
	}
}

// Stream lets the plugin use its store and no other host function: a request belongs
// to no conversation, and host.Ask would call this model again.
func (p pluginModel) Stream(ctx context.Context, req llm.Request, delta func(llm.Delta)) (llm.Reply, error) {
	s, err := p.plugin()
	if err != nil {
		return llm.Reply{}, err
	}
	c := engine.Call{Entry: check.Complete, Host: engine.Host{
		StoreFile: p.forge.storeFile(s),
		Attach:    func(string, []byte) error { return errors.New("host.Attach cannot be called from Complete") },
	}}
	reply, err := callSeam[host.Reply](ctx, p.forge, s, c, hostRequest(req))
	if ctx.Err() != nil {
		return llm.Reply{}, ctx.Err()
	}
	if err != nil {
		return llm.Reply{}, fmt.Errorf("%s failed: %w", p.Model().ID, err)
	}
	if reply.Text != "" {
		delta(llm.Delta{Text: reply.Text})
	}
	return llm.Reply{Message: llm.Message{Role: llm.Assistant, Text: reply.Text, Calls: modelCalls(reply.Calls)}}, nil
}

func hostRequest(req llm.Request) host.Request {
	out := host.Request{System: req.System}
	for _, t := range req.Tools {
		out.Tools = append(out.Tools, host.Tool(t))
	}
	for _, m := range req.Messages {
		message := host.Message{Role: string(m.Role), Text: m.Content(), CallID: m.CallID, Name: m.Name, IsError: m.IsError}
		if len(m.Images) > 0 {
			message.Text += "\n\n[pictures were left out: this model cannot see them]"
		}
		for _, c := range m.Calls {
			message.Calls = append(message.Calls, host.ToolCall{ID: c.ID, Name: c.Name, Arguments: c.Arguments})
		}
		out.Messages = append(out.Messages, message)
	}
	return out
}

// modelCalls gives each call a unique ID and a JSON object as its arguments, which a
// stored conversation requires.
func modelCalls(given []host.ToolCall) (calls []llm.Call) {
	taken := map[string]bool{"": true}
	for _, c := range given {
		call := llm.Call{ID: c.ID, Name: c.Name, Arguments: json.RawMessage("{}")}
		if taken[call.ID] {
			call.ID = "call_" + rand.Text()[:12]
		}
		taken[call.ID] = true
		switch args := string(c.Arguments); {
		case strings.HasPrefix(args, "{"):
			call.Arguments = c.Arguments
		case args != "" && args != "null":
			call.Problem = "the arguments of the call are not a JSON object"
		}
		calls = append(calls, call)
	}
	return calls
}
