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

// door puts the questions that come up while one sandboxed command runs to the
// gate of that command's session. A yes holds for this command alone.
type door struct {
	gate func(context.Context, trust.Request) (trust.Grant, error)
	// call is the request that each question is made from.
	call trust.Request
	// waiting counts the connections that wait for the gate.
	waiting atomic.Int32

	mu    sync.Mutex
	hosts map[string]*host
	// refusals are those that no result has named yet.
	refusals []string
}

// host is what one command has been told about a host.
type host struct {
	// turn lets one question be asked for many connections.
	turn sync.Mutex
	// answers holds the gate's, by port.
	answers map[int]error
	// pending is set while the gate has not answered.
	pending atomic.Bool
}

// open asks the gate to open one thing. With again, the user has said yes
// already, and only a deny rule can stand in the way.
func (d *door) open(ctx context.Context, what rule.Rule, again bool, hosts ...string) error {
	req := d.call
	req.Opens, req.ByUser, req.Access.Hosts = what.String(), again, hosts
	_, err := d.gate(ctx, req)
	return err
}

// judge is a [proxy.Judge].
func (d *door) judge(ctx context.Context, t proxy.Target) error {
	h := d.host(t.Host)
	if h == nil {
		return fmt.Errorf("the command has asked for more than %d hosts", limits.HostsPerCommand)
	}
	d.waiting.Add(1)
	defer d.waiting.Add(-1)
	h.turn.Lock()
	defer h.turn.Unlock()
	refusal, answered := h.answers[t.Port]
	if refusal != nil {
		return refusal
	}
	shown := t.Host
	if t.Name != "" {
		shown = t.Name
	}
	h.pending.Store(!answered)
	err := d.open(ctx, rule.Exactly(rule.Net, t.String()), answered, shown)
	if err != nil && !errors.Is(err, trust.ErrRefused) {
		return err // interrupted
	}
	h.pending.Store(false)
	if h.answers[t.Port] = err; err != nil {
		d.note(fmt.Sprintf("the sandbox kept it from reaching %s: %v", t, err))
	}
	return err
}

func (d *door) host(name string) *host {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.hosts[name] == nil && len(d.hosts) < limits.HostsPerCommand {
		d.hosts[name] = &host{answers: map[int]error{}}
	}
	return d.hosts[name]
}

func (d *door) note(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.refusals) < limits.RefusalsNamed && !slices.Contains(d.refusals, text) {
		d.refusals = append(d.refusals, text)
	}
}

// takeRefusals returns the notes on what was refused since the last call. Once
// the command has ended, a question that is still open counts too.
func (d *door) takeRefusals(ended bool) []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	notes := d.refusals
	d.refusals = nil
	for name, h := range d.hosts {
		if ended && h.pending.Swap(false) && len(notes) < limits.RefusalsNamed {
			notes = append(notes, fmt.Sprintf("it ended before the user answered whether it may reach %s; run it again to ask again", name))
		}
	}
	return notes
}

func (d *door) peekRefusals() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.refusals)
}
