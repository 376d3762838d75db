package shelltool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sandbox/proxy"
	"github.com/mentask-go/mentask/trust"
)

// asker asks the gate for what one sandboxed command turns out to need while it
// runs: a host, a port or a path. A yes holds for this command alone.
type asker struct {
	gate func(context.Context, trust.Request) (trust.Grant, error)
	// call is the base of each request to the gate.
	call trust.Request
	// waiting counts the connections that wait for the gate.
	waiting atomic.Int32

	mu    sync.Mutex
	hosts map[string]*hostState
	// refusals are the notes that no result has shown yet.
	refusals []string
}

// hostState holds the gate's answers about one host.
type hostState struct {
	// asking is held during a question, so that many connections share one.
	asking sync.Mutex
	// answers holds the refusal for each port, or nil for a yes.
	answers map[int]error
	// pending is set while the gate has not answered.
	pending atomic.Bool
}

// ask asks the gate to open what a rule names. If approved, the user has said yes
// already, and only a deny rule can refuse it.
func (a *asker) ask(ctx context.Context, opens rule.Rule, approved bool, hosts ...string) error {
	req := a.call
	req.Opens, req.ByUser, req.Access.Hosts = opens.String(), approved, hosts
	_, err := a.gate(ctx, req)
	return err
}

// judgeHost is a [proxy.Judge].
func (a *asker) judgeHost(ctx context.Context, t proxy.Target) error {
	h := a.stateOf(t.Host)
	if h == nil {
		return fmt.Errorf("the command has asked for more than %d hosts", limits.HostsPerCommand)
	}
	a.waiting.Add(1)
	defer a.waiting.Add(-1)
	h.asking.Lock()
	defer h.asking.Unlock()
	refusal, answered := h.answers[t.Port]
	if refusal != nil {
		return refusal
	}
	shown := t.Host
	if t.Name != "" {
		shown = t.Name
	}
	h.pending.Store(!answered)
	err := a.ask(ctx, rule.Exactly(rule.Net, t.String()), answered, shown)
	if err != nil && !errors.Is(err, trust.ErrRefused) {
		return err // interrupted
	}
	h.pending.Store(false)
	if h.answers[t.Port] = err; err != nil {
		a.addRefusal(fmt.Sprintf("the sandbox kept it from reaching %s: %v", t, err))
	}
	return err
}

// stateOf returns nil once the command has asked for too many hosts.
func (a *asker) stateOf(name string) *hostState {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.hosts[name] == nil && len(a.hosts) < limits.HostsPerCommand {
		a.hosts[name] = &hostState{answers: map[int]error{}}
	}
	return a.hosts[name]
}

func (a *asker) addRefusal(text string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.refusals) < limits.RefusalsNamed && !slices.Contains(a.refusals, text) {
		a.refusals = append(a.refusals, text)
	}
}

// takeRefusals returns the notes on what was refused since the last call. Once
// the command has ended, a question that is still open counts too.
func (a *asker) takeRefusals(ended bool) []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	notes := a.refusals
	a.refusals = nil
	for name, h := range a.hosts {
		if ended && h.pending.Swap(false) && len(notes) < limits.RefusalsNamed {
			notes = append(notes, fmt.Sprintf("it ended before the user answered whether it may reach %s; run it again to ask again", name))
		}
	}
	return notes
}

func (a *asker) peekRefusals() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.refusals)
}
