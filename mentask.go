// Package mentask embeds a coding agent that grows its own tools.
//
// Five names are the front door: call [WorkerMain] first in main, describe an
// agent in a [Config], make it with [New], give it prompts with [Agent.Run], and
// end it with [Agent.Close]. It has the core tools, the forge, the sandbox and
// the permission gate of the mentask command, and reads the same settings.
// Through Config a program brings its own model, store, tools, hooks and front end.
//
// The packages orchestrator, tools, trust, forge and mcp are the parts behind
// that door. Most programs need only the types that Config names.
//
// Everything that this module exports outside its internal folders keeps
// working in later releases. Structs may gain fields, so name them in literals.
package mentask

import (
	"cmp"
	"context"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/provider"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/orchestrator"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// Config describes an agent. What it leaves out comes from the user's settings.
type Config struct {
	// Workspace defaults to the current folder.
	Workspace string
	// StateDir, if set, holds settings, data and caches in place of the user's
	// own folders.
	StateDir string

	// Provider is the model; see [OpenProvider].
	Provider llm.Provider
	// Store keeps conversations in place of the database. NoSave keeps none.
	// [orchestrator.Conversation.SetStore] swaps it between turns.
	Store  orchestrator.Store
	NoSave bool
	// Resume is the ID of a stored conversation to go on with.
	Resume string

	// Tools are added to the core tools, and Hooks run after all others.
	Tools []tools.Tool
	Hooks []tools.Hook

	Mode trust.Mode
	// Trust treats the workspace as trusted while the agent lives, as forging needs.
	Trust bool
	// MaxSteps bounds the requests of a turn, and MaxCost the US dollars that the
	// agent spends.
	MaxSteps int
	MaxCost  float64

	// Emit receives every event, one at a time. It must not call the agent.
	Emit func(event.Event)
	// Ask approves calls. Without it, whatever needs approval is refused.
	Ask trust.Asker
	// AskUser answers the model's own questions.
	AskUser func(ctx context.Context, question string, options []string) (string, error)
}

// Agent is one conversation in one workspace.
type Agent struct{ app *app.Session }

// New wires an agent, which must be closed.
func New(ctx context.Context, c Config) (*Agent, error) {
	dirs, err := paths.Resolve(cmp.Or(c.Workspace, "."))
	if err != nil {
		return nil, err
	}
	if c.StateDir != "" {
		dirs = dirs.WithState(c.StateDir)
	}
	a, err := app.Open(app.Options{
		Dirs: dirs, Flags: config.Flags{Mode: string(c.Mode), MaxSteps: c.MaxSteps, MaxCost: c.MaxCost},
		NoSave: c.NoSave, Trust: c.Trust,
		Session: app.SessionOptions{Provider: c.Provider, History: c.Store, Resume: c.Resume, Emit: c.Emit, Ask: c.Ask, AskUser: c.AskUser},
	})
	if err != nil {
		return nil, err
	}
	a.Registry().Set("embedder", c.Tools, c.Hooks)
	if err := a.Connect(ctx); err != nil {
		a.Close()
		return nil, err
	}
	return &Agent{a}, nil
}

// Run answers a prompt, and returns the turn's last event: its Text is the
// answer. The error is nil only if the turn completed.
func (a *Agent) Run(ctx context.Context, prompt string, images ...llm.Image) (event.Event, error) {
	return a.app.Run(ctx, llm.Message{Text: prompt, Images: images})
}

// Conversation gives the ID and the history, and steers a running turn. Its
// methods keep the same records as the agent's own: a turn that it runs can be
// undone, and a model that it sets also serves sub-agents.
func (a *Agent) Conversation() *orchestrator.Conversation { return a.app.Conversation() }

// Tools gives the registry, to call, add or remove tools.
func (a *Agent) Tools() *tools.Registry { return a.app.Registry() }

// Close ends every process that the agent started.
func (a *Agent) Close() error { return a.app.Close() }

// OpenProvider opens the model "provider:name". An empty baseURL means the
// provider's own, and an empty key the one that the mentask command would use.
func OpenProvider(ctx context.Context, model, baseURL, key string) (llm.Provider, error) {
	dirs, err := paths.Resolve(".")
	if err != nil {
		return nil, err
	}
	// With no store of approvals, nothing is taken from the current folder.
	cfg, err := config.Load(config.Options{Dirs: dirs, Flags: config.Flags{Model: model, BaseURL: baseURL}, Trust: trust.NewStore("", dirs.Workspace, false)})
	if err != nil {
		return nil, err
	}
	opts, err := app.ProviderOptions(cfg, "")
	if err != nil {
		return nil, err
	}
	opts.Key = cmp.Or(key, opts.Key)
	return provider.Open(ctx, opts)
}

// WorkerMain must come first in main, and in TestMain: plugins run in confined
// copies of the program itself. It never returns in such a copy, and at once
// otherwise.
func WorkerMain() { forge.WorkerMain() }
