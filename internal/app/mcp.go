package app

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/internal/sys/vault"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/mcp"
)

// servers are a workspace's MCP servers. None runs until something may call one.
type servers struct {
	mcp.Client
	start, wait sync.Once

	// mu orders the calls of Set.
	mu sync.Mutex
	// wanted is nil until the servers are started.
	wanted func(name string) bool
}

func (w *Workspace) wireMCP() {
	w.mcp.Client = mcp.Client{
		Registry: w.registry, Version: w.opts.Version, Changed: w.reportServer,
		LoadLogin: w.vault.Get, SaveLogin: w.saveLogin, Conceal: w.scrubber.Add,
		Asker: func(session string) func(context.Context, string, []string) (string, error) {
			return w.userAsker(session)
		},
	}
	w.onClose(func() error { w.mcp.Close(); return nil })
}

// StartMCP starts the servers that wanted accepts, or with nil all, in the
// background. Only the first call counts.
func (w *Workspace) StartMCP(wanted func(name string) bool) {
	w.mcp.start.Do(func() {
		if wanted == nil {
			wanted = func(string) bool { return true }
		}
		w.mcp.mu.Lock()
		w.mcp.wanted = wanted
		w.mcp.mu.Unlock()
		w.applyServers()
	})
}

// WaitMCP starts the servers and waits until none is starting, for a bounded time.
func (w *Workspace) WaitMCP(ctx context.Context) {
	w.waitFor(ctx, func(string) bool { return true })
}

// WaitGivenMCP is [Workspace.WaitMCP] for the servers of the options alone.
func (w *Workspace) WaitGivenMCP(ctx context.Context) {
	w.waitFor(ctx, func(name string) bool {
		return slices.ContainsFunc(w.opts.Servers, func(s mcp.Server) bool { return s.Name == name })
	})
}

// needMCP waits for the servers the first time it is called, unless the front end is interactive.
func (w *Workspace) needMCP(ctx context.Context) {
	if !w.opts.Interactive {
		w.mcp.wait.Do(func() { w.WaitMCP(ctx) })
	}
}

// needTool waits for the servers that a call of the user's may depend on.
func (w *Workspace) needTool(ctx context.Context, tool string) {
	missing := func(string) bool {
		_, ok := w.registry.Lookup(tool)
		return !ok
	}
	if tool == "call_tool" || tool == "find_tools" {
		w.needMCP(ctx)
	} else if missing("") {
		w.waitFor(ctx, missing)
	}
}

// waitFor waits, for a bounded time, until no server that matters is starting.
func (w *Workspace) waitFor(ctx context.Context, matters func(server string) bool) {
	w.StartMCP(nil)
	bounded, cancel := context.WithTimeout(ctx, limits.MCPWait)
	defer cancel()
	if late := w.mcp.Wait(bounded, matters); len(late) > 0 && ctx.Err() == nil {
		w.announce("mcp", "still starting after %s, and not waited for: %s", limits.MCPWait, strings.Join(late, ", "))
	}
}

// applyServers follows the settings, once the servers are started.
func (w *Workspace) applyServers() {
	w.mcp.mu.Lock()
	defer w.mcp.mu.Unlock()
	if w.mcp.wanted == nil {
		return
	}
	var all []mcp.Server
	for _, s := range w.opts.Servers {
		w.scrubber.AddEnviron(s.Env)
		for name, value := range s.Headers {
			w.scrubber.AddEnviron([]string{strings.ReplaceAll(name, "-", "_") + "=" + value})
			if token, ok := strings.CutPrefix(value, "Bearer "); ok {
				w.scrubber.Add(token)
			}
		}
		s.Env = w.serverEnv(s.Env)
		all = append(all, s)
	}
	// Of two servers with one name, the settings' comes last and wins: the user's rules were written for their servers.
	for _, s := range w.config().Servers {
		all = append(all, w.server(s))
	}
	for i, s := range all {
		all[i].Disabled = s.Disabled || !w.mcp.wanted(s.Name)
	}
	w.mcp.Set(all)
}

func (w *Workspace) server(s config.Server) mcp.Server {
	var env []string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		env = append(env, name+"="+s.Env[name])
	}
	out := mcp.Server{
		Name: s.Name, Command: s.Command, Args: s.Args, Env: w.serverEnv(env), Dir: s.Dir,
		URL: s.URL, Transport: s.Transport, Headers: s.Headers,
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, ClientMetadataURL: s.ClientMetadataURL, CallbackPort: s.CallbackPort,
		Include: s.Include, Exclude: s.Exclude, Timeout: s.Timeout, Disabled: s.Disabled, Verify: s.Verify,
	}
	if s.Err != nil {
		out.Verify = func() error { return s.Err }
	}
	return out
}

// serverEnv lets a definition pass a provider's key by name, but not drop the agent's mark.
func (w *Workspace) serverEnv(own []string) []string {
	return proc.SetEnv(proc.SetEnv(w.ChildEnv(), own...), vault.AgentMark+"=1")
}

func (w *Workspace) reportServer(s mcp.Status) {
	switch s.State {
	case "failed":
		w.announce("mcp", "%s is not available: %s", s.Name, s.Error)
	case "restarting":
		w.announce("mcp", "%s is being restarted: %s", s.Name, s.Error)
	case "login":
		w.announce("mcp", "%s needs a login: mentask mcp login %[1]s", s.Name)
	}
	for _, what := range s.Skipped {
		w.warnAll("mcp")(fmt.Sprintf("%s: left out %s", s.Name, what))
	}
}

// MCPServers describes each server, those that wait for approval included, whose
// state is "untrusted". It does not block.
func (w *Workspace) MCPServers() []mcp.Status {
	all := w.mcp.Status()
	for i, s := range all {
		all[i].Error, all[i].Log, all[i].Instructions = w.Scrub(s.Error), w.Scrub(s.Log), w.Scrub(s.Instructions)
	}
	for _, o := range w.Config().HeldBack() {
		if o.Item.Kind == config.ServerKind {
			all = append(all, mcp.Status{Name: o.Item.Name, State: "untrusted", Error: "review it with: mentask trust", Tools: []string{}})
		}
	}
	return all
}

// EnableMCP stops a server, or starts it afresh, for as long as the workspace is open.
// It waits for the old process to end.
func (w *Workspace) EnableMCP(name string, on bool) error {
	w.refresh()
	return w.mcp.Enable(name, on)
}

// MCPPrompt fills in a server's prompt; see [mcp.Client.Expand].
func (w *Workspace) MCPPrompt(ctx context.Context, server, prompt, arguments string) (llm.Message, error) {
	return w.mcp.Expand(ctx, server, prompt, arguments)
}

// LoginMCP logs in to a server; see [mcp.Client.Login].
func (w *Workspace) LoginMCP(ctx context.Context, name string, visit func(page string)) error {
	return w.mcp.Login(ctx, name, visit)
}

// LogoutMCP forgets the login to a server.
func (w *Workspace) LogoutMCP(name string) error { return w.mcp.Logout(name) }

func (w *Workspace) saveLogin(key, value string) error {
	if value == "" {
		_, err := w.vault.Delete(key)
		return err
	}
	places, _ := w.vault.List() // Set reports a file that cannot be read
	if places[key] == vault.InFile {
		return w.vault.SetInFile(key, value)
	}
	place, err := w.vault.Set(key, value)
	if err == nil && place == vault.InFile {
		w.announce("mcp", "no keyring took the login, so it is kept in %s, which only you can read", w.vault.Path())
	}
	return err
}
