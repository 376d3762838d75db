package app

import (
	"context"
	"encoding/json"
	"fmt"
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
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sys/paths"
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
	w.lsp = lsp.New(lsp.Options{Dirs: w.dirs, Servers: w.languageServers, Start: w.startLanguageServer, Secret: w.needsApprovalToRead, Scrub: w.Scrub, Warn: w.warnAll("lsp")})
	w.onClose(func() error { w.lsp.Close(); return nil })
	w.files = files.New(files.Options{
		Dirs: w.dirs, Secret: w.hiddenFromSearch, Scrub: w.Scrub, AfterEdit: w.afterEdit,
		Images: w.takesImages,
	})
	w.shell = shelltool.New(shelltool.Options{
		Dirs: w.dirs, Sandbox: w.sandbox, Env: w.ChildEnv(), Scrub: w.Scrub,
		Hidden: w.hiddenFromGit, Owner: w.outputOwners(),
		Rights: w.commandRights, Gate: w.judge, Notify: w.noticeOfJob, JobsChanged: w.jobsChanged,
	})
	w.onClose(w.shell.Close)
	w.project = project.New(project.Options{
		Dirs: w.dirs, Trusted: w.trust.Trusted, Approved: w.trust.Approved, Secret: w.needsApprovalToRead, Allowed: w.readAllowed, Warn: w.warnAll("project"),
	})
	w.toolbox = toolbox.New(toolbox.Options{Registry: w.registry, Store: w.store, Knowledge: w.project.Documents, Record: w.pluginRecord, Saved: w.pluginSaved})

	w.registry.Set("core", slices.Concat(w.files.Tools(), w.shell.Tools(), w.project.Tools(), w.toolbox.Tools(), []tools.Tool{
		plan.Tool(w.store), ask.Tool(w.userAsker), delegate.Tool(w.runDelegate, w.customAgent), web.Tool(web.Options{Private: w.allowsPrivate, Dialer: w.dialer()}),
	}), nil)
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
	return from.session.sessionOpts.AskUser
}

// Call runs a tool that the user named, by the same path as a model's call.
func (s *Session) Call(ctx context.Context, name string, args json.RawMessage) (res tools.Result) {
	s.refresh()
	s.needTool(ctx, name)
	call := tools.Call{Name: name, Arguments: args, Session: s.ID(), Principal: s.Principal(), ByUser: true}
	if t, _ := s.registry.Lookup(name); call.Session == "" && (t.Kind == "read" || t.Kind == "edit") {
		s.restoreReads(ctx, s.store, "")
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

func (s *Session) canForge() bool {
	return !s.denied("forge_plugin") && !s.isGuest() && s.Mode() != trust.ReadOnly && (s.sessionOpts.Ask != nil || s.trust.Trusted())
}
