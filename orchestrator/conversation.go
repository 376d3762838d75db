// Package orchestrator runs the think, act, observe loop of a conversation.
//
// History only grows: between handoffs the system prompt, the declared tools
// and earlier messages stay byte-identical, because any change voids the
// provider's cache. Guidance and news are appended as notes instead.
package orchestrator

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// Store keeps conversations. Each step is appended as it finishes.
type Store interface {
	// Append adds all of msgs or none, creating the conversation if need be.
	Append(ctx context.Context, conversation string, msgs ...llm.Message) error
	// Load returns the messages from the last [llm.System] one on.
	Load(ctx context.Context, conversation string) ([]llm.Message, error)
}

// Options configure a [Conversation]. Provider and Tools are required.
type Options struct {
	// ID names a stored conversation to resume. Empty starts a new one.
	ID string
	// Principal names whom the conversation works for, in its calls and events.
	Principal string
	Provider  llm.Provider
	Tools     *tools.Registry
	// Store may be nil, for a conversation that is not kept.
	Store Store
	// Emit receives every event, one at a time.
	Emit func(event.Event)

	// Opening starts a context: at first, and after each handoff. Its Text is
	// the system prompt, its Tools are declared, and its Note is told to the
	// model in the first message.
	Opening func(ctx context.Context, conversation string) llm.Message
	// Classify gives a prompt its level, "L0" to "L3", knowing the last one.
	Classify func(ctx context.Context, prompt, last string) (level, reason string)
	// Guide returns the guidance for a prompt of a level. Usual is the built-in
	// guidance that it replaces.
	Guide func(ctx context.Context, level, usual string) string
	// Shortcut may name a call whose result answers a screened prompt, with no
	// request to the model. If the call fails, the model goes on from there when
	// handOver is set, and otherwise the turn fails.
	Shortcut func(ctx context.Context, prompt llm.Message) (call llm.Call, handOver bool, err error)
	// News returns what the model should be told before the next request.
	News func(ctx context.Context, conversation string) string
	// BeginTurn runs before each turn. The func that it returns runs after the turn's
	// last event.
	BeginTurn func(ctx context.Context, prompt llm.Message) (end func())
	// Rewound is told how many turns [Conversation.Rewind] took back.
	Rewound func(ctx context.Context, turns int)
	// Budget is asked before each request. Its error ends the turn as "max_cost".
	Budget func() error
	// Scrub removes secret values from what enters the history.
	Scrub func(string) string
	// Settled says how many bytes of streamed text can be shown: the rest may be
	// the start of a secret. Without it, each fragment is scrubbed by itself.
	Settled func(text string) int

	// MaxSteps bounds the requests of one turn; 0 means the default of 500.
	MaxSteps int
	// Effort is passed on as [llm.Request.Effort].
	Effort string
	// ReadOnly holds every call to reading, whatever the gate's mode.
	ReadOnly bool
	// Delegated marks a sub-agent, whose prompt is not the user's: the screen
	// and followup hooks do not run.
	Delegated bool
}

// Conversation is one history with its input queue. Run, Compact and Rewind
// exclude each other; the other methods can be called at any time.
type Conversation struct {
	opts Options
	id   string
	busy atomic.Bool
	// busy guards these. failedSummaries counts the summaries that failed in a row in
	// this turn, and noteTokens is the size of the last opening note.
	failedSummaries, noteTokens int

	emitMu sync.Mutex
	// announced is the model that the last session event named.
	announced string

	mu       sync.Mutex
	provider llm.Provider
	effort   string
	// window is a context size that an overflow error revealed. guessed is set if the
	// error named no size.
	window  int
	guessed bool
	log     history
	queue   queue
}

var errBusy = errors.New("a turn is running: interrupt it or wait for it to end")

// New starts a conversation, or resumes the one that opts.ID names.
func New(ctx context.Context, opts Options) (*Conversation, error) {
	if opts.Provider == nil || opts.Tools == nil {
		return nil, errors.New("orchestrator.New: Provider and Tools are required")
	}
	opts.MaxSteps = cmp.Or(opts.MaxSteps, limits.Steps)
	c := &Conversation{opts: opts, id: opts.ID, provider: opts.Provider, effort: opts.Effort}
	if c.id == "" {
		c.id = strings.ToLower(rand.Text()[:12])
	} else if opts.Store != nil {
		stored, err := opts.Store.Load(ctx, c.id)
		if err != nil {
			return nil, fmt.Errorf("resume %s: %w", c.id, err)
		}
		c.log.add(pairResults(stored)...)
	}
	return c, nil
}

// ID names the conversation in its store.
func (c *Conversation) ID() string { return c.id }

// Messages returns the current context, without its system message.
func (c *Conversation) Messages() []llm.Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.log.messages)
}

// System returns the message that opened the current context, if one has.
func (c *Conversation) System() llm.Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log.system
}

// Context estimates the tokens in use, and gives the size of the window.
func (c *Conversation) Context() (used, window int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log.tokens(), cmp.Or(c.window, c.provider.Model().Window, limits.Window)
}

// Provider returns the model in use.
func (c *Conversation) Provider() llm.Provider {
	p, _ := c.model()
	return p
}

// Effort returns the [llm.Request.Effort] in use.
func (c *Conversation) Effort() string {
	_, effort := c.model()
	return effort
}

// SetProvider changes the model from the next request on.
func (c *Conversation) SetProvider(p llm.Provider) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.provider, c.window, c.guessed, c.log.correction = p, 0, false, 0
}

// SetEffort changes [llm.Request.Effort] from the next request on.
func (c *Conversation) SetEffort(effort string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.effort = effort
}

// Rewind takes back the last n turns and returns the prompt of the earliest.
// The store keeps the whole transcript.
func (c *Conversation) Rewind(ctx context.Context, n int) (llm.Message, error) {
	if !c.busy.CompareAndSwap(false, true) {
		return llm.Message{}, errBusy
	}
	defer c.busy.Store(false)
	msgs := c.Messages()
	for i, left := len(msgs)-1, n; i >= 0 && n > 0; i-- {
		if msgs[i].Level == "" {
			continue
		}
		if left--; left == 0 {
			err := c.restart(ctx, c.log.system, msgs[:i])
			if err == nil && c.opts.Rewound != nil {
				c.opts.Rewound(ctx, n)
			}
			return msgs[i], err
		}
	}
	return llm.Message{}, fmt.Errorf("cannot take back %d turns: there are fewer since the last summary", n)
}

func (c *Conversation) model() (llm.Provider, string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.provider, c.effort
}

func (c *Conversation) emit(e event.Event) {
	if c.opts.Emit == nil {
		return
	}
	e.Session, e.Principal = c.id, c.opts.Principal
	c.emitMu.Lock()
	defer c.emitMu.Unlock()
	c.opts.Emit(e)
}

func (c *Conversation) notice(kind, format string, args ...any) {
	c.emit(event.Event{Type: event.Notice, Kind: kind, Text: c.scrub(fmt.Sprintf(format, args...))})
}
