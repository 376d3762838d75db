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

	life context.Context
	end  context.CancelFunc
	// turn is held during a prompt. A new prompt cancels the last, and waits here
	// for it to wind up.
	turn sync.Mutex
	// ready is closed once the editor's own MCP servers have had their time to
	// start, and settled once all have.
	ready, settled chan struct{}
}

// openSession takes up the stored conversation that resume names, or starts one.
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
	s := &session{id: sdk.SessionId(a.ID()), agent: a, release: release, view: v, ready: make(chan struct{}), settled: make(chan struct{})}
	s.firstModel = a.Model()
	s.life, s.end = context.WithCancel(context.Background())
	// The editor may have named it by the start of its id.
	s.id = cmp.Or(sdk.SessionId(resume), s.id)
	go s.settle(ctx)
	return s, nil
}

// settle starts the updates once the editor knows the session: the context of
// the request that opens it ends when that is answered.
func (s *session) settle(request context.Context) {
	defer close(s.settled)
	select {
	case <-request.Done():
	case <-s.life.Done():
		return
	}
	s.view.attach(s.id)
	s.agent.WaitGivenMCP(s.life)
	s.view.update(s.commands())
	close(s.ready)
	s.agent.WaitMCP(s.life)
	s.view.update(s.commands())
}

func (s *session) close() error {
	s.end()
	<-s.settled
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

// replay shows the whole stored conversation, from before any summary too.
func (s *session) replay(ctx context.Context) error {
	entries, err := s.agent.Store().Transcript(ctx, s.agent.ID())
	if err != nil {
		return failure(internalError, err)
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
	defer context.AfterFunc(s.life, cancel)()
	s.turn.Lock()
	defer s.turn.Unlock()
	select {
	case <-s.ready: // an editor may prompt at once, and means its servers to be there
	case <-ctx.Done():
	}
	if s.life.Err() != nil || ctx.Err() != nil {
		return sdk.StopReasonCancelled, nil
	}
	reason, err := s.answer(ctx, input)
	s.view.update(s.commands())
	switch refusal, _ := errors.AsType[*llm.Error](err); {
	case ctx.Err() != nil:
		return sdk.StopReasonCancelled, nil
	case refusal != nil && refusal.Refused:
		// The protocol has a refused prompt left out of the next. One that a summary
		// has replaced cannot be, and stays.
		_, _ = s.agent.Rewind(ctx, 1)
		return sdk.StopReasonRefusal, nil
	case reason == "stalled" || reason == "max_steps" || reason == "max_cost":
		return sdk.StopReasonMaxTurnRequests, nil
	case err != nil:
		return "", failure(codeFor(err), errors.New(s.agent.Scrub(err.Error())))
	}
	return sdk.StopReasonEndTurn, nil
}

// answer runs a slash command or a turn, and gives the turn's reason for ending.
func (s *session) answer(ctx context.Context, input llm.Message) (string, error) {
	if c, arguments := s.command(input.Text); c != nil {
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
