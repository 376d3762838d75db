package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/tools"
)

// observe keeps the books on a conversation's events, then passes them on. Those
// of delegates come this way too, so every request is counted once.
func (a *Agent) observe(conversation string, e event.Event) {
	if e.Type == event.Usage {
		a.charge(conversation, e)
	}
	a.count(e)
	a.noteTurn(conversation, e)
	a.toolbox.Observe(conversation, e)
	a.emit(e)
}

func (a *Agent) charge(conversation string, e event.Event) {
	// A failing store is reported when the step is saved.
	_ = a.Store.RecordUsage(context.Background(), conversation, e.Model, *e.Usage)
	if e.Cost != nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.spent += *e.Cost
	} else if a.Config().MaxCost > 0 {
		a.warner("limit")(fmt.Sprintf("the price of %s is unknown, so the cost limit cannot hold; give input_price and output_price under [models.%[1]q] in config.toml", e.Model))
	}
}

// count notes the use of a plugin or an MCP tool. A refusal says nothing of its worth.
func (a *Agent) count(e event.Event) {
	if e.Type != event.ToolResult || e.IsError && strings.HasPrefix(e.Content, "refused") {
		return
	}
	if t, ok := a.Registry.Lookup(e.Name); ok && t.Layer != tools.Core {
		a.Store.CountCall(e.Name, e.IsError, time.Duration(e.Millis*float64(time.Millisecond)))
	}
}

// budget fails once the agent has spent its limit.
func (a *Agent) budget() error {
	limit := a.Config().MaxCost
	a.mu.Lock()
	defer a.mu.Unlock()
	if limit > 0 && a.spent >= limit {
		return fmt.Errorf("stopped at the cost limit: $%.4g of $%.4g is spent; to go on, use --continue with a new --max-cost", a.spent, limit)
	}
	return nil
}
