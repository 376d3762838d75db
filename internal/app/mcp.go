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
	"github.com/mentask-go/mentask/trust"
)

// servers are an agent's MCP servers. None runs until something may call one.
type servers struct {
	mcp.Client
	start, wait sync.Once

	// mu orders the calls of Set.
	mu sync.Mutex
	// wanted is nil until the servers are started.
	wanted func(name string) bool
}

func (a *Agent) wireMCP() {
	a.mcp.Client = mcp.Client{
		Registry: a.Registry, Version: a.opts.Version, Changed: a.reportServer,
		LoadLogin: a.Vault.Get, SaveLogin: a.saveLogin, Conceal: a.Scrubber.Add,
	}
	a.onClose(func() error { a.mcp.Close(); return nil })
}

// StartMCP starts the servers that wanted accepts, or with nil all, in the
// background. Only the first call counts.
func (a *Agent) StartMCP(wanted func(name string) bool) {
	a.mcp.start.Do(func() {
		if wanted == nil {
			wanted = func(string) bool { return true }
		}
		a.mcp.mu.Lock()
		a.mcp.wanted = wanted
		a.mcp.mu.Unlock()
		a.applyServers()
	})
}

// WaitMCP starts the servers and waits until none is starting, for a bounded time.
func (a *Agent) WaitMCP(ctx context.Context) {
	a.waitFor(ctx, func(string) bool { return true })
}

// WaitGivenMCP is [Agent.WaitMCP] for the servers of the options alone.
func (a *Agent) WaitGivenMCP(ctx context.Context) {
	a.waitFor(ctx, func(name string) bool {
		return slices.ContainsFunc(a.opts.Servers, func(s mcp.Server) bool { return s.Name == name })
	})
}

// needMCP is WaitMCP for an agent with no prompt to keep waiting, and only once.
func (a *Agent) needMCP(ctx context.Context) {
	if !a.opts.Interactive {
		a.mcp.wait.Do(func() { a.WaitMCP(ctx) })
	}
}

// needTool waits for the servers that a call of the user's may depend on.
func (a *Agent) needTool(ctx context.Context, tool string) {
	missing := func(string) bool {
		_, ok := a.Registry.Lookup(tool)
		return !ok
	}
	if tool == "call_tool" || tool == "find_tools" {
		a.needMCP(ctx)
	} else if missing("") {
		a.waitFor(ctx, missing)
	}
}

// waitFor waits, for a bounded time, until no server that matters is starting.
func (a *Agent) waitFor(ctx context.Context, matters func(server string) bool) {
	a.StartMCP(nil)
	bounded, cancel := context.WithTimeout(ctx, limits.MCPWait)
	defer cancel()
	if late := a.mcp.Wait(bounded, matters); len(late) > 0 && ctx.Err() == nil {
		a.notice("mcp", "still starting after %s, and not waited for: %s", limits.MCPWait, strings.Join(late, ", "))
	}
}

// check is the gate. It refreshes first, so that "mentask untrust" in another
// terminal holds from the very next call. It also starts the servers for a
// plugin that calls tools.
func (a *Agent) check(ctx context.Context, req trust.Request) (trust.Grant, error) {
	a.refresh()
	grant, err := a.Gate.Check(ctx, req)
	if err == nil && slices.Contains(req.Access.Capabilities, "tools") {
		a.needMCP(ctx)
	}
	return grant, err
}

// applyServers follows the settings, once the servers are started.
func (a *Agent) applyServers() {
	a.mcp.mu.Lock()
	defer a.mcp.mu.Unlock()
	if a.mcp.wanted == nil {
		return
	}
	var all []mcp.Server
	for _, s := range a.opts.Servers {
		a.Scrubber.AddEnviron(s.Env)
		for name, value := range s.Headers {
			a.Scrubber.AddEnviron([]string{strings.ReplaceAll(name, "-", "_") + "=" + value})
			if token, ok := strings.CutPrefix(value, "Bearer "); ok {
				a.Scrubber.Add(token)
			}
		}
		s.Env = a.serverEnv(s.Env)
		all = append(all, s)
	}
	// The settings come last and so win: the user's rules were written for their servers.
	for _, s := range a.Config().Servers {
		all = append(all, a.server(s))
	}
	for i, s := range all {
		all[i].Disabled = s.Disabled || !a.mcp.wanted(s.Name)
	}
	a.mcp.Set(all)
}

func (a *Agent) server(s config.Server) mcp.Server {
	var env []string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		env = append(env, name+"="+s.Env[name])
	}
	out := mcp.Server{
		Name: s.Name, Command: s.Command, Args: s.Args, Env: a.serverEnv(env), Dir: s.Dir,
		URL: s.URL, Transport: s.Transport, Headers: s.Headers,
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, CallbackPort: s.CallbackPort,
		Include: s.Include, Exclude: s.Exclude, Timeout: s.Timeout, Disabled: s.Disabled, Verify: s.Verify,
	}
	if s.Err != nil {
		out.Verify = func() error { return s.Err }
	}
	return out
}

// serverEnv lets a definition pass a provider's key by name, but not drop the agent's mark.
func (a *Agent) serverEnv(own []string) []string {
	return proc.SetEnv(proc.SetEnv(a.ChildEnv(), own...), vault.AgentMark+"=1")
}

func (a *Agent) reportServer(s mcp.Status) {
	switch s.State {
	case "failed":
		a.notice("mcp", "%s is not available: %s", s.Name, s.Error)
	case "restarting":
		a.notice("mcp", "%s is being restarted: %s", s.Name, s.Error)
	case "login":
		a.notice("mcp", "%s needs a login: mentask mcp login %[1]s", s.Name)
	}
	for _, what := range s.Skipped {
		a.warner("mcp")(fmt.Sprintf("%s: left out %s", s.Name, what))
	}
}

// MCPServers describes each server, those that wait for approval included, whose
// state is "untrusted". It does not block.
func (a *Agent) MCPServers() []mcp.Status {
	all := a.mcp.Status()
	for i, s := range all {
		all[i].Error, all[i].Log = a.Scrubber.Scrub(s.Error), a.Scrubber.Scrub(s.Log)
	}
	for _, o := range a.Config().HeldBack() {
		if o.Item.Kind == config.ServerKind {
			all = append(all, mcp.Status{Name: o.Item.Name, State: "untrusted", Error: "review it with: mentask trust", Tools: []string{}})
		}
	}
	return all
}

// EnableMCP stops a server, or starts it afresh, for as long as the agent lives.
// It waits for the old process to end.
func (a *Agent) EnableMCP(name string, on bool) error {
	a.refresh()
	return a.mcp.Enable(name, on)
}

// MCPPrompt fills in a server's prompt; see [mcp.Client.Expand].
func (a *Agent) MCPPrompt(ctx context.Context, server, prompt, arguments string) (llm.Message, error) {
	return a.mcp.Expand(ctx, server, prompt, arguments)
}

// LoginMCP logs in to a server; see [mcp.Client.Login].
func (a *Agent) LoginMCP(ctx context.Context, name string, visit func(page string)) error {
	return a.mcp.Login(ctx, name, visit)
}

// LogoutMCP forgets the login to a server.
func (a *Agent) LogoutMCP(name string) error { return a.mcp.Logout(name) }

func (a *Agent) saveLogin(key, value string) error {
	if value == "" {
		_, err := a.Vault.Delete(key)
		return err
	}
	places, _ := a.Vault.List() // Set reports a file that cannot be read
	if places[key] == vault.InFile {
		return a.Vault.SetInFile(key, value)
	}
	place, err := a.Vault.Set(key, value)
	if err == nil && place == vault.InFile {
		a.notice("mcp", "no keyring took the login, so it is kept in %s, which only you can read", a.Vault.Path())
	}
	return err
}
