package app

import (
	"context"
	"encoding/json"
	"fmt"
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

// wireRegistry makes the sandbox and the empty registry.
func (w *Workspace) wireRegistry() {
	w.sandbox = sandbox.New(sandbox.Options{
		Dirs: w.dirs, Protected: w.protected, Secrets: func() paths.Secrets { return w.config().Secrets() },
		Tracks: w.tracks, Fixtures: w.fixtures, Dialer: w.dialer(),
	})
	w.onClose(w.sandbox.Close)
	w.registry = tools.NewRegistry(tools.Options{Workspace: w.dirs.Workspace, Gate: w.judge, BeforeChange: w.beforeChange, Scrub: w.Scrub, BeforeHook: w.countHook})
	// A hook that was saved while the model wrote its reply guards that reply's
	// calls, and "mentask untrust" in another terminal holds from the very next call.
	w.registry.BeforeLookup(func(string) error { w.reread(); return nil })
}

// protected lists more paths that no call writes unasked.
func (w *Workspace) protected() []string {
	if w.forge == nil { // it is still loading
		return w.config().Protected()
	}
	return append(w.forge.HookFiles(), w.config().Protected()...)
}

// judge hands a call to the gate of its session. It also starts the MCP servers
// for a plugin that calls tools.
func (w *Workspace) judge(ctx context.Context, req trust.Request) (trust.Grant, error) {
	w.apply()
	from, err := w.sessions.find(req.Session)
	if err != nil {
		return trust.Grant{}, err
	}
	if !from.mayUse(req.Tool) {
		return trust.Grant{}, fmt.Errorf("%w: %s is not among this agent's tools", trust.ErrRefused, req.Tool)
	}
	grant, err := from.session.check(ctx, req)
	if err == nil {
		w.activity.note(w.dirs.Workspace, req)
	}
	if err == nil && slices.Contains(req.Access.Capabilities, "tools") {
		w.needMCP(ctx)
	}
	return grant, err
}

func (w *Workspace) wireCoreTools() {
	w.lsp = lsp.New(lsp.Options{Dirs: w.dirs, Servers: w.languageServers, Start: w.startLanguageServer, Secret: w.withheld, Scrub: w.Scrub, Warn: w.warnAll("lsp")})
	w.onClose(func() error { w.lsp.Close(); return nil })
	w.files = files.New(files.Options{
		Dirs: w.dirs, Secret: w.unsearched, Scrub: w.Scrub, AfterEdit: w.afterEdit,
		Images: w.takesImages,
	})
	w.shell = shelltool.New(shelltool.Options{
		Dirs: w.dirs, Sandbox: w.sandbox, Env: w.ChildEnv(), Scrub: w.Scrub,
		Hidden: w.hiddenFromGit, Owner: w.outputOwners(),
		Rights: w.commandRights, Gate: w.judge, Notify: w.noticeOfJob, JobsChanged: w.jobsChanged,
	})
	w.onClose(w.shell.Close)
	w.project = project.New(project.Options{
		Dirs: w.dirs, Trusted: w.trust.Trusted, Approved: w.trust.Approved, Secret: w.withheld, Allowed: w.readAllowed, Warn: w.warnAll("project"),
	})
	w.toolbox = toolbox.New(toolbox.Options{Registry: w.registry, Store: w.store, Knowledge: w.project.Documents, Record: w.record, Saved: w.pluginSaved})

	w.registry.Set("core", slices.Concat(w.files.Tools(), w.shell.Tools(), w.project.Tools(), w.toolbox.Tools(), []tools.Tool{
		plan.Tool(w.store), ask.Tool(w.userAsker), delegate.Tool(w.runDelegate, w.customAgent), web.Tool(web.Options{Private: w.allowsPrivate, Dialer: w.dialer()}),
	}), nil)
}

// afterEdit has the language server check an edit. A late answer goes to the
// conversation, also when its delegate made the edit.
func (w *Workspace) afterEdit(ctx context.Context, callerID, path string, before []byte) string {
	from, err := w.sessions.find(callerID)
	if err != nil {
		return ""
	}
	return w.lsp.AfterEdit(ctx, from.session.ID(), path, before)
}

func (w *Workspace) takesImages(callerID string) bool {
	from, err := w.sessions.find(callerID)
	return err == nil && from.session.Model().Images
}

func (w *Workspace) userAsker(callerID string) ask.Func {
	from, err := w.sessions.find(callerID)
	if err != nil {
		return nil
	}
	return from.session.given.AskUser
}

// Attach reads a file that a prompt names. ByUser says that naming it was the user's yes.
func (s *Session) Attach(ctx context.Context, path string, byUser bool) tools.Result {
	args, _ := json.Marshal(map[string]string{"path": path}) // strings always encode
	return s.registry.Call(ctx, tools.Call{Name: "read_file", Arguments: args, Session: s.ID(), Principal: s.Principal(), ByUser: byUser, Emit: s.emit})
}

// Call runs a tool that the user named, by the same path as a model's call.
func (s *Session) Call(ctx context.Context, name string, args json.RawMessage) (res tools.Result) {
	s.refresh()
	s.needTool(ctx, name)
	call := tools.Call{Name: name, Arguments: args, Session: s.ID(), Principal: s.Principal(), ByUser: true}
	if t, _ := s.registry.Lookup(name); call.Session == "" && (t.Kind == "read" || t.Kind == "edit") {
		s.recallReads(ctx, s.store, "")
		defer s.saveReads(ctx, "")
	}
	call.Emit = func(e event.Event) {
		if e.Type == event.Usage {
			s.charge(call.Session, e)
		}
		s.count(e)
		s.emit(e)
	}
	s.undoable(name+" "+string(args), func() { res = s.registry.Call(ctx, call) })
	return res
}

// isSecret goes by the settings of the last refresh, since a search asks for every file.
func (w *Workspace) isSecret(path string) bool { return w.settings.secrets.Load().Match(path) }

// denied reports whether a rule refuses every call of a tool.
func (w *Workspace) denied(tool string) bool { return matchesAny(w.config().Denied(rule.Tool), tool) }

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return rule.Rule{Kind: rule.Tool, Pattern: pattern}.Match(name) })
}

func (s *Session) canForge() bool {
	return !s.denied("forge_plugin") && !s.isGuest() && s.Mode() != trust.ReadOnly && (s.given.Ask != nil || s.trust.Trusted())
}

// allowsPrivate takes a net(…) rule as consent only where it names the address
// itself: a name that the user allowed may later come to mean a private one.
func (w *Workspace) allowsPrivate(host string) bool {
	cfg := w.config()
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

func (w *Workspace) languageServers() ([]config.LanguageServer, bool) {
	servers := slices.Clone(w.config().LanguageServers)
	return slices.DeleteFunc(servers, func(s config.LanguageServer) bool { return s.Verify() != nil }), w.trust.Trusted()
}

// startLanguageServer confines a server like a command, since an edit to a
// project file can make it run code. Sessions share it, so it runs unconfined
// only if all of them are in full mode, and cannot write if any is in readonly mode.
func (w *Workspace) startLanguageServer(path string, args []string) (io.ReadWriteCloser, error) {
	if !slices.ContainsFunc(w.sessions.list(), func(s *Session) bool { return s.Mode() != trust.Full }) {
		cmd := &exec.Cmd{Path: path, Args: args, Dir: w.dirs.Workspace, Env: w.ChildEnv()}
		p, stdin, stdout, err := proc.StartPiped(cmd)
		return lsp.Pipe(p, stdin, stdout), err
	}
	readOnly := slices.ContainsFunc(w.sessions.list(), func(s *Session) bool { return s.Mode() == trust.ReadOnly })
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
	spec := sandbox.Spec{Path: path, Args: args, Env: w.ChildEnv(), Files: []*os.File{theirIn, theirOut, nil}}
	spec.WithoutOutput = true // it serves every principal, and may run the project's code
	p, err := w.sandbox.Start(spec, sandbox.Command(readOnly))
	if err != nil {
		stdin.Close()
		stdout.Close()
		return nil, err
	}
	p.Detach()
	return lsp.Pipe(p.Process, stdin, stdout), nil
}
