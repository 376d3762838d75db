package app

import (
	"context"
	"encoding/json"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"slices"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/builtin/ask"
	"github.com/mentask-go/mentask/internal/builtin/delegate"
	"github.com/mentask-go/mentask/internal/builtin/files"
	"github.com/mentask-go/mentask/internal/builtin/lsp"
	"github.com/mentask-go/mentask/internal/builtin/plan"
	"github.com/mentask-go/mentask/internal/builtin/project"
	"github.com/mentask-go/mentask/internal/builtin/shelltool"
	"github.com/mentask-go/mentask/internal/builtin/toolbox"
	"github.com/mentask-go/mentask/internal/builtin/web"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// wireGate makes the sandbox, the gate and the empty registry.
func (a *Agent) wireGate(cfg *config.Config) {
	protected := func() []string {
		if a.Forge == nil { // it is still loading
			return a.Config().Protected()
		}
		return append(a.Forge.HookFiles(), a.Config().Protected()...)
	}
	a.Sandbox = sandbox.New(sandbox.Options{Dirs: a.Dirs, Protected: protected, Secrets: func() paths.Secrets { return a.Config().Secrets() }})
	a.onClose(a.Sandbox.Close)
	a.Gate = trust.NewGate(trust.Options{
		Dirs: a.Dirs, Mode: cfg.Mode, Ask: a.opts.Ask, Store: a.Trust, Rules: a.Settings.Rules, Protected: protected,
		Sandbox: func(readOnly bool) error { return a.Sandbox.Enforces(sandbox.Command(readOnly)) },
	})
	a.Registry = tools.NewRegistry(tools.Options{Workspace: a.Dirs.Workspace, Gate: a.check, BeforeChange: a.beforeChange, Scrub: a.Scrubber.Scrub})
	// A hook that was saved while the model wrote its reply guards that reply's calls.
	a.Registry.BeforeLookup(func(string) error { a.refreshHooks(); return nil })
}

func (a *Agent) wireCoreTools() {
	a.lsp = lsp.New(lsp.Options{Dirs: a.Dirs, Servers: a.languageServers, Start: a.startLanguageServer, Warn: a.warner("lsp")})
	a.onClose(func() error { a.lsp.Close(); return nil })
	a.files = files.New(files.Options{
		Dirs: a.Dirs, Secret: a.isSecret, Scrub: a.Scrubber.Scrub, AfterEdit: a.lsp.AfterEdit,
		Images: func() bool { return a.Model().Images },
	})
	a.shell = shelltool.New(shelltool.Options{Dirs: a.Dirs, Sandbox: a.Sandbox, Env: a.ChildEnv(), Scrub: a.Scrubber.Scrub})
	a.onClose(a.shell.Close)
	a.Project = project.New(project.Options{Dirs: a.Dirs, Trusted: a.Trust.Trusted, Secret: a.isSecret, Warn: a.warner("project")})
	a.toolbox = toolbox.New(toolbox.Options{Registry: a.Registry, Store: a.Store, Knowledge: a.Project.Documents, CanForge: a.canForge})

	a.Registry.Set("core", slices.Concat(a.files.Tools(), a.shell.Tools(), a.Project.Tools(), a.toolbox.Tools(), []tools.Tool{
		plan.Tool(a.Store), ask.Tool(a.opts.AskUser), delegate.Tool(a.runDelegate), web.Tool(web.Options{Private: a.allowsPrivate}),
	}), nil)
}

// Call runs a tool that the user named, by the same path as a model's call.
func (a *Agent) Call(ctx context.Context, name string, args json.RawMessage) (res tools.Result) {
	a.refresh()
	a.needTool(ctx, name)
	call := tools.Call{Name: name, Arguments: args, ByUser: true}
	if c := a.Conversation(); c != nil {
		call.Session = c.ID()
	} else if name == "read_file" || name == "write_file" || name == "edit_file" {
		a.recallReads(ctx, a.Store, "")
		defer a.saveReads(ctx, "")
	}
	call.Emit = func(e event.Event) {
		if e.Type == event.Usage {
			a.charge(call.Session, e)
		}
		a.count(e)
		a.emit(e)
	}
	a.undoable(name+" "+string(args), func() { res = a.Registry.Call(ctx, call) })
	return res
}

// isSecret goes by the settings of the last refresh, since a search asks for every file.
func (a *Agent) isSecret(path string) bool { return a.secrets.Load().Match(path) }

// denied reports whether a rule refuses every call of a tool.
func (a *Agent) denied(tool string) bool { return matchesAny(a.Config().Denied(rule.Tool), tool) }

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return rule.Rule{Kind: rule.Tool, Pattern: pattern}.Match(name) })
}

func (a *Agent) canForge() bool {
	return !a.denied("forge_plugin") && a.Gate.Mode() != trust.ReadOnly && (a.opts.Ask != nil || a.Trust.Trusted())
}

// allowsPrivate takes a net(…) rule as consent only where it names the address
// itself: a name that the user allowed may later come to mean a private one.
func (a *Agent) allowsPrivate(host string) bool {
	cfg := a.Config()
	if matchesAny(cfg.PrivateHosts, host) {
		return true
	}
	if _, err := netip.ParseAddr(host); err != nil && host != "localhost" {
		return false
	}
	return slices.ContainsFunc(cfg.Rules, func(r trust.Rule) bool {
		return r.Effect == "allow" && r.Text == rule.Exactly(rule.Net, host).String()
	})
}

func (a *Agent) languageServers() ([]config.LanguageServer, bool) {
	servers := slices.Clone(a.Config().LanguageServers)
	return slices.DeleteFunc(servers, func(s config.LanguageServer) bool { return s.Verify() != nil }), a.Trust.Trusted()
}

// startLanguageServer confines a server like a command, since an edit to a
// project file can make it run code.
func (a *Agent) startLanguageServer(path string, args []string) (io.ReadWriteCloser, error) {
	if a.Gate.Mode() == trust.Full {
		cmd := &exec.Cmd{Path: path, Args: args, Dir: a.Dirs.Workspace, Env: a.ChildEnv()}
		p, stdin, stdout, err := proc.StartPiped(cmd)
		return lsp.Pipe(p, stdin, stdout), err
	}
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	stdout, theirOut, err := os.Pipe()
	if err != nil {
		stdin.Close()
		return nil, err
	}
	defer theirOut.Close()
	p, err := a.Sandbox.Start(sandbox.Spec{Path: path, Args: args, Env: a.ChildEnv(), Files: []*os.File{theirIn, theirOut, nil}}, sandbox.Command(false))
	if err != nil {
		stdin.Close()
		stdout.Close()
		return nil, err
	}
	p.Detach()
	return lsp.Pipe(p.Process, stdin, stdout), nil
}
