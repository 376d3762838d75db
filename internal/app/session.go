package app

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/builtin/ask"
	"github.com/mentask-go/mentask/internal/builtin/toolbox"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/snapshot"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/orchestrator"
	"github.com/mentask-go/mentask/trust"
)

// Owner is the principal who started mentask.
const Owner = principals.OwnerName

// SessionOptions configure a [Session].
type SessionOptions struct {
	// Principal names whom the session works for. The default is [Owner], and
	// anyone else may approve only edits, sandboxed commands and public hosts.
	Principal string
	// Ceiling, if set, is the loosest mode that the session can be in.
	Ceiling trust.Mode
	// Spending, if set, is shared with other sessions.
	Spending *Spending
	// Continue picks the workspace's latest conversation, and Resume one by its id.
	Continue bool
	Resume   string
	// Level fixes the level of every prompt.
	Level string
	// Plan starts the session planning; see [Session.Planning].
	Plan bool
	// NoRoutines sends every prompt to the model.
	NoRoutines bool

	// Emit receives every event, one at a time, from any goroutine. Notices also
	// come outside a turn. It must not call the session or the workspace.
	Emit func(event.Event)
	// Ask and AskUser are nil when there is nobody to ask.
	Ask     trust.Asker
	AskUser ask.Func
	// Jobs, if set, is told how many background jobs run, whenever that changes.
	Jobs func(running int)

	// Provider and History replace the configured model and the database's
	// conversations.
	Provider llm.Provider
	History  orchestrator.Store
}

// Session is one line of work in a workspace, with its own mode, asker, spending
// and undo turns and, after [Session.Connect], a model and a conversation. It is
// safe for concurrent use.
type Session struct {
	*Workspace
	sessionOpts SessionOptions
	gate        *trust.Gate
	undo        *snapshot.History
	toolNews    *toolbox.Follower

	conversation atomic.Pointer[orchestrator.Conversation]
	turn         atomic.Pointer[turn]
	// turnStarted is when the latest turn began, in Unix microseconds.
	turnStarted atomic.Int64
	planning    atomic.Bool
	// nextOverrides are those of the command that was last expanded, and overrides
	// those of the running turn.
	nextOverrides, overrides atomic.Pointer[turnOverrides]

	emitMu sync.Mutex
	// warned holds, as keys, the warnings that were given.
	warned sync.Map
	// reportedRules holds, as keys, the allow rules that reportWidenedRules has dealt with.
	reportedRules sync.Map
	committed     committed
	// jobsMu keeps the calls of [SessionOptions.Jobs] in order.
	jobsMu sync.Mutex
	// withdrawn holds the plugins whose text in the system prompt the model was told to disregard.
	withdrawn sync.Map
	// allowsUnpriced holds the user's answer, a bool, for each model that has no price.
	allowsUnpriced sync.Map

	mu sync.Mutex
	// firstProvider and firstEffort are for the first conversation. From then on
	// the conversation holds both, and hands them to the next.
	firstProvider llm.Provider
	firstEffort   string
	level         string
	// toldMode is the mode that the model was last told of. News is what it gets
	// told with the next request.
	toldMode trust.Mode
	news     []string
}

// NewSession starts a session that has no model yet. It must be closed.
func (w *Workspace) NewSession(opts SessionOptions) (*Session, error) {
	cfg := w.refresh()
	opts.Principal, opts.Spending = cmp.Or(opts.Principal, Owner), cmp.Or(opts.Spending, new(Spending))
	s := &Session{Workspace: w, sessionOpts: opts, firstProvider: opts.Provider, firstEffort: cfg.Thinking}
	if err := s.SetLevel(opts.Level); err != nil {
		return nil, &ConfigError{err}
	}
	s.undo = snapshot.New(snapshot.Options{
		Dirs: w.dirs, JobsRunning: func() bool { return s.runningJobs() > 0 },
		Notify: func(text string) { s.notice("undo", "%s", text) },
	})
	s.gate = s.newGate(cfg.Mode, opts.Ask)
	s.planning.Store(opts.Plan)
	s.toolNews = w.toolbox.Follow(s.canForge)
	for _, notice := range w.sessions.add(s) {
		s.emit(notice)
	}
	return s, nil
}

func (s *Session) newGate(mode trust.Mode, ask trust.Asker) *trust.Gate {
	return trust.NewGate(trust.Options{
		Dirs: s.dirs, Mode: Stricter(mode, s.sessionOpts.Ceiling), Guest: s.isGuest(), Ask: ask, Store: s.trust, Protected: s.protected,
		Rules:     s.turnRules,
		Sandbox:   func(readOnly bool) error { return s.sandbox.Enforces(sandbox.Command(readOnly)) },
		Committed: s.isCommitted,
		Fired:     s.store.CountControl,
		Undo:      s.undo,
	})
}

// Close stops the session's jobs and lets others open its conversation. The
// session that [Open] returned closes its workspace too.
func (s *Session) Close() error {
	if s.sessions.isOnly(s) {
		return s.Workspace.Close()
	}
	err := s.end()
	s.sessions.remove(s)
	return err
}

func (s *Session) end() error {
	if id := s.ID(); id != "" {
		s.leave(id)
	}
	return s.undo.Close()
}

// ID names the current conversation. It is empty before [Session.Connect].
func (s *Session) ID() string {
	if c := s.Conversation(); c != nil {
		return c.ID()
	}
	return ""
}

// Principal names whom the session works for.
func (s *Session) Principal() string { return s.sessionOpts.Principal }

// Mode is how much the session may do unasked.
func (s *Session) Mode() trust.Mode { return s.gate.Mode() }

// SetMode changes [Session.Mode] from the next call on, as far as the ceiling allows.
func (s *Session) SetMode(mode trust.Mode) { s.gate.SetMode(Stricter(mode, s.sessionOpts.Ceiling)) }

// check judges a call of this session or of one of its delegates.
func (s *Session) check(ctx context.Context, req trust.Request) (trust.Grant, error) {
	req.Session, req.Principal = s.ID(), s.Principal()
	if err := cmp.Or(s.refuseGuest(req), s.refuseOthersOutput(req)); err != nil {
		return trust.Grant{}, err
	}
	if s.Planning() && !req.ByUser && req.Opens == "" { // only a job from before can ask to open anything
		return s.checkPlanning(ctx, req)
	}
	return s.gate.Check(ctx, req)
}

func (s *Session) emit(e event.Event) {
	if s.sessionOpts.Emit == nil {
		return
	}
	e.Session, e.Principal = s.ID(), s.Principal()
	s.emitMu.Lock()
	defer s.emitMu.Unlock()
	s.sessionOpts.Emit(e)
}

// notice tells this session's user. [Workspace.announce] tells all of them.
func (s *Session) notice(kind, format string, args ...any) {
	s.emit(s.newNotice(kind, fmt.Sprintf(format, args...)))
}

// warner returns a func that warns this session's user, once for each text.
func (s *Session) warner(kind string) func(text string) {
	return func(text string) {
		if _, told := s.warned.LoadOrStore(text, true); !told {
			s.notice(kind, "%s", text)
		}
	}
}
