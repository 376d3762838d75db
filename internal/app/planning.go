package app

import (
	"context"
	"fmt"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/builtin/plan"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/trust"
)

// Planning reports whether turns only study the task, and answer with a plan.
func (s *Session) Planning() bool { return s.planning.Load() }

// SetPlanning changes [Session.Planning]. The session's mode is left as it is.
func (s *Session) SetPlanning(on bool) { s.planning.Store(on) }

// AcceptPlan ends planning, and makes the steps of text the checklist. Text is
// the model's plan as the user left it. It returns the prompt that starts the work.
func (s *Session) AcceptPlan(ctx context.Context, text string, edited bool) (llm.Message, error) {
	steps, err := plan.Adopt(ctx, s.store, s.ID(), text)
	if err != nil {
		return llm.Message{}, err
	}
	s.SetPlanning(false)
	s.emit(event.Event{Type: event.Plan, Plan: steps})
	note := prompt("plan_accepted") + "\n" + plan.Text(steps)
	if edited {
		note = "The user edited the plan. This version replaces yours:\n" + text + "\n\n" + note
	}
	return llm.Message{Text: "Approved. Carry out the plan.", Note: note}, nil
}

// checkPlanning judges a call of the model's while it plans. Fetching a page is
// judged as usual. A command may run if auto mode would run it in the sandbox
// unasked, and then gets the read-only sandbox. Any other call may only read.
func (s *Session) checkPlanning(ctx context.Context, req trust.Request) (trust.Grant, error) {
	access := req.Access
	onlyFetches := len(access.Hosts) > 0 && access.Command == "" && access.Risky == "" && len(access.Writes)+len(access.Capabilities) == 0
	if onlyFetches {
		return s.gate.Check(ctx, req)
	}
	reading := req
	reading.ReadOnly = true
	grant, err := s.gate.Check(ctx, reading)
	if err == nil || access.Command == "" || req.ReadOnly || ctx.Err() != nil {
		return grant, err
	}

	refusal := func(reason string) error {
		return fmt.Errorf("%w: while planning, commands run only in the read-only sandbox, and this one %s", trust.ErrRefused, reason)
	}
	var needsYes string
	req.Access.Unsandboxed = false
	grant, err = s.newGate(trust.Auto, func(_ context.Context, q trust.Question) (trust.Answer, error) {
		needsYes = q.Reason
		return trust.Answer{}, nil
	}).Check(ctx, req)
	switch {
	case needsYes != "":
		return trust.Grant{}, refusal(needsYes)
	case err != nil:
		return trust.Grant{}, err
	case grant.Unsandboxed:
		return trust.Grant{}, refusal("would run outside it")
	}
	return trust.Grant{ReadOnly: true}, nil
}
