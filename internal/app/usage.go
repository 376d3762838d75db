package app

import (
	"context"
	"fmt"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/tools"
)

// observe records the cost, counts and turn of a conversation's events, then passes them on. Those
// of delegates come this way too, so every request is counted once.
func (s *Session) observe(conversation string, e event.Event) {
	if e.Type == event.Usage {
		s.charge(conversation, e)
	}
	s.count(e)
	s.observeTurnStart(conversation, e)
	s.observeTurn(e)
	s.toolNews.Observe(conversation, e)
	s.emit(e)
}

func (s *Session) charge(conversation string, e event.Event) {
	// A failing store is reported when the step is saved.
	_ = s.store.RecordUsage(context.Background(), conversation, e.Model, *e.Usage)
	if e.Cost != nil {
		s.sessionOpts.Spending.add(*e.Cost)
	} else if s.config().MaxCost > 0 {
		s.warner("limit")(unpricedText(e.Model))
	}
}

// count notes the firing of a control, and the use of a plugin or an MCP tool. A
// refusal says nothing of a tool's worth.
func (w *Workspace) count(e event.Event) {
	w.countControls(e)
	if e.Type != event.ToolResult || e.Refused {
		return
	}
	if t, ok := w.registry.Lookup(e.Name); ok && t.Layer != tools.Core {
		w.store.CountCall(e.Name, e.IsError, time.Duration(e.Millis*float64(time.Millisecond)))
		if t.Layer == tools.Forged {
			w.recordRun(e.Name, e.IsError)
		}
	}
}

// budget fails once the session has spent its limit.
func (s *Session) budget() error {
	if err := s.refusedUnpriced(); err != nil {
		return err
	}
	limit, spent := s.config().MaxCost, s.sessionOpts.Spending.total()
	if limit > 0 && spent >= limit {
		return fmt.Errorf("stopped at the cost limit: $%.4g of $%.4g is spent; to go on, use --continue with a new --max-cost", spent, limit)
	}
	return nil
}
