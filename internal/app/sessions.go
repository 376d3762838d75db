package app

import (
	"fmt"
	"slices"
	"sync"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/orchestrator"
	"github.com/mentask-go/mentask/trust"
)

// sessions is a workspace's list of open sessions. It finds the one that a call
// belongs to, and passes on the notices that concern them all.
type sessions struct {
	mu   sync.Mutex
	open []*Session
	// only is set by [Open], and takes the calls that name no known caller.
	only *Session
	// callers are keyed by the Session field of their calls.
	callers map[string]caller
	// undelivered are the notices given while no session was open.
	undelivered []event.Event
	// warnings are the notices that every later session gets too.
	warnings []event.Event
}

// caller is a conversation or a delegate, with the session that it works in.
type caller struct {
	session  *Session
	delegate bool
	// conversation is a delegate's own, and allows is set for a custom agent.
	conversation *orchestrator.Conversation
	allows       func(tool string) bool
}

func (c caller) mayUse(tool string) bool { return c.allows == nil || c.allows(tool) }

// add returns the notices that the new session has missed.
func (ss *sessions) add(s *Session) []event.Event {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.open = append(ss.open, s)
	missed := slices.DeleteFunc(slices.Clone(ss.warnings), func(e event.Event) bool { return hasText(ss.undelivered, e.Text) })
	missed, ss.undelivered = append(missed, ss.undelivered...), nil
	return missed
}

func (ss *sessions) remove(s *Session) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.open = slices.DeleteFunc(ss.open, func(other *Session) bool { return other == s })
}

func (ss *sessions) list() []*Session {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	return slices.Clone(ss.open)
}

func (ss *sessions) setOnly(s *Session) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.only = s
}

func (ss *sessions) isOnly(s *Session) bool {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	return ss.only == s
}

// enter routes the calls that name id to c, unless another session has that id.
func (ss *sessions) enter(id string, c caller) error {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if held, ok := ss.callers[id]; ok && held.session != c.session {
		return store.InUse(id)
	}
	if ss.callers == nil {
		ss.callers = map[string]caller{}
	}
	ss.callers[id] = c
	return nil
}

func (ss *sessions) exit(id string) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	delete(ss.callers, id)
}

// find returns the caller that id names. A call is refused rather than given the
// rights of a session that did not make it.
func (ss *sessions) find(id string) (caller, error) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if c, ok := ss.callers[id]; ok {
		return c, nil
	}
	if ss.only != nil {
		return caller{session: ss.only}, nil
	}
	return caller{}, fmt.Errorf("%w: the call belongs to no open conversation", trust.ErrRefused)
}

// tell passes a notice to every open session. A warning is passed on only once.
func (ss *sessions) tell(notice event.Event, isWarning bool) {
	ss.mu.Lock()
	if isWarning && hasText(ss.warnings, notice.Text) {
		ss.mu.Unlock()
		return
	}
	if isWarning {
		ss.warnings = append(ss.warnings, notice)
	}
	open := slices.Clone(ss.open)
	if len(open) == 0 {
		ss.undelivered = append(ss.undelivered, notice)
	}
	ss.mu.Unlock()
	for _, s := range open {
		s.emit(notice)
	}
}

func (ss *sessions) takeUndelivered() (notices []event.Event) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	notices, ss.undelivered = ss.undelivered, nil
	return notices
}

func hasText(notices []event.Event, text string) bool {
	return slices.ContainsFunc(notices, func(e event.Event) bool { return e.Text == text })
}

func (w *Workspace) newNotice(kind, text string) event.Event {
	return event.Event{Type: event.Notice, Kind: kind, Text: w.Scrub(text)}
}

// announce gives a notice to every session.
func (w *Workspace) announce(kind, format string, args ...any) {
	w.sessions.tell(w.newNotice(kind, fmt.Sprintf(format, args...)), false)
}

// warnAll returns a func that warns every session, later ones too, once for each text.
func (w *Workspace) warnAll(kind string) func(text string) {
	return func(text string) { w.sessions.tell(w.newNotice(kind, text), true) }
}
