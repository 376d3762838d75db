package acp

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/trust"
)

// session is one conversation.
type session struct {
	id    sdk.SessionId
	agent *app.Session
	view  *view
	// release gives back the workspace.
	release func() error
	// firstModel stays in the picker after the user has chosen another.
	firstModel llm.Model

	// ctx ends when the session is closed.
	ctx  context.Context
	stop context.CancelFunc
	// turn is held during a prompt. A new prompt cancels the running one, and waits here
	// for it to finish.
	turn sync.Mutex
	// ready is closed once the editor's own MCP servers have started or timed out, and
	// started once all servers have.
	ready, started chan struct{}
}

// openSession resumes the stored conversation that resume names, or starts a new one.
func openSession(ctx context.Context, shared *workspaces, opts app.Options, resume string, v *view) (*session, error) {
	w, release, err := shared.acquire(opts)
	if err != nil {
		return nil, err
	}
	given := app.SessionOptions{Resume: resume, Level: opts.Session.Level, Emit: v.show, Ask: v.ask}
	if v.forms {
		given.AskUser = v.askUser
	}
	a, err := w.NewSession(given)
	if err != nil {
		return nil, errors.Join(err, release())
	}
	if err := a.Connect(ctx); err != nil {
		return nil, errors.Join(err, a.Close(), release())
	}
	s := &session{id: sdk.SessionId(a.ID()), agent: a, release: release, view: v, ready: make(chan struct{}), started: make(chan struct{})}
	s.firstModel = a.Model()
	s.ctx, s.stop = context.WithCancel(context.Background())
	// Keep the id that the editor used, which may be only a prefix.
	s.id = cmp.Or(sdk.SessionId(resume), s.id)
	go s.start(ctx)
	return s, nil
}

// start begins sending updates once the editor knows the session, and then waits for the
// MCP servers. The context of the request that opens the session ends when that request
// is answered.
func (s *session) start(request context.Context) {
	defer close(s.started)
	select {
	case <-request.Done():
	case <-s.ctx.Done():
		return
	}
	s.view.attach(s.id)
	s.agent.WaitGivenMCP(s.ctx)
	s.view.update(s.commandsUpdate())
	close(s.ready)
	s.agent.WaitMCP(s.ctx)
	s.view.update(s.commandsUpdate())
}

func (s *session) close() error {
	s.stop()
	<-s.started
	s.turn.Lock()
	defer s.turn.Unlock()
	return errors.Join(s.agent.Close(), s.release())
}

func (s *session) modes() *sdk.SessionModeState {
	mode := func(m trust.Mode, name, description string) sdk.SessionMode {
		return sdk.SessionMode{Id: sdk.SessionModeId(m), Name: name, Description: &description}
	}
	return &sdk.SessionModeState{CurrentModeId: sdk.SessionModeId(s.agent.Mode()), AvailableModes: []sdk.SessionMode{
		mode(trust.ReadOnly, "Read only", "Reads, and changes nothing"),
		mode(trust.Manual, "Manual", "Asks before each edit and command"),
		mode(trust.Auto, "Auto", "Edits and runs sandboxed commands; asks before risky acts"),
		mode(trust.Full, "Full", "Runs everything unasked, with no sandbox"),
	}}
}

// replay shows the whole stored conversation, including what a summary has replaced.
func (s *session) replay(ctx context.Context) error {
	entries, err := s.agent.Store().Transcript(ctx, s.agent.ID())
	if err != nil {
		return rpcError(internalError, err)
	}
	s.view.attach(s.id)
	for _, entry := range entries {
		s.view.replay(entry.Message, s.agent.Registry().Describe)
	}
	if steps, _ := s.agent.Plan(ctx); len(steps) > 0 {
		s.view.update(planUpdate(steps))
	}
	return nil
}

func (s *session) prompt(ctx context.Context, input llm.Message) (sdk.StopReason, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	s.turn.Lock()
	defer s.turn.Unlock()
	select {
	case <-s.ready: // an editor may prompt at once, and expects its MCP servers to be running
	case <-ctx.Done():
	}
	if s.ctx.Err() != nil || ctx.Err() != nil {
		return sdk.StopReasonCancelled, nil
	}
	reason, err := s.run(ctx, input)
	s.view.update(s.commandsUpdate())
	switch refusal, _ := errors.AsType[*llm.Error](err); {
	case ctx.Err() != nil:
		return sdk.StopReasonCancelled, nil
	case refusal != nil && refusal.Refused:
		// The protocol requires that a refused prompt is left out of later requests. That
		// fails, and the prompt stays, if a summary has already replaced it.
		_, _ = s.agent.Rewind(ctx, 1)
		return sdk.StopReasonRefusal, nil
	case reason == "stalled" || reason == "max_steps" || reason == "max_cost":
		return sdk.StopReasonMaxTurnRequests, nil
	case err != nil:
		return "", rpcError(codeFor(err), errors.New(s.agent.Scrub(err.Error())))
	}
	return sdk.StopReasonEndTurn, nil
}

// run runs a slash command or a turn, and returns why the turn ended.
func (s *session) run(ctx context.Context, input llm.Message) (string, error) {
	if c, arguments := s.findCommand(input.Text); c != nil {
		expanded, err := c.run(ctx, arguments)
		if err != nil || expanded.Content() == "" && len(expanded.Images) == 0 {
			return "", err
		}
		input.Text, input.Images = expanded.Text, append(expanded.Images, input.Images...)
		input.Note = strings.TrimSpace(expanded.Note + "\n\n" + input.Note)
	}
	done, err := s.agent.Run(ctx, input)
	s.showUsage()
	return done.Reason, err
}

func (s *session) showUsage() {
	used, window := s.agent.Conversation().Context()
	s.view.update(sdk.SessionUpdate{UsageUpdate: &sdk.SessionUsageUpdate{SessionUpdate: "usage_update", Used: int64(used), Size: int64(window)}})
}
