package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/trust"
)

// Conversation is a conversation that the hub has open. Between turns it is not locked
// in the store, so that the terminal can resume it. It is safe for concurrent use.
type Conversation struct {
	hub *Hub
	id  string
	who principals.Principal
	// Hub.mu guards these two.
	lastUsed  time.Time
	wasStored bool

	// eventsMu guards what a session's callbacks touch, so that they never wait for mu.
	eventsMu sync.Mutex
	log      *eventLog
	// early holds the notices that came before the log was open.
	early []any
	// done is the running turn's last event, which [Conversation.finish] logs.
	done      event.Event
	questions []*pending

	mu sync.Mutex
	// session is nil as long as the conversation has only been read.
	session *app.Session
	chosen  Settings
	// knownMessages is how many stored messages the session has loaded or written.
	knownMessages int
	// stopWork is set between beginWork and endWork.
	stopWork context.CancelFunc
	inTurn   bool
	queue    []input
	// closing keeps any more work from starting.
	closing bool
	// loggedUntil is the time up to which stored messages have their events in the log.
	loggedUntil time.Time
	// unfinishedPrompt is the prompt of a turn that an earlier server did not finish.
	unfinishedPrompt *string
	// unanswered holds the ids of the questions that were waiting when that server ended.
	unanswered []string
	// runsElsewhere is set while the log ends inside a turn that another front end is
	// running.
	runsElsewhere bool
}

// Settings are what a person chooses for one conversation. An empty field leaves
// the choice as it is.
type Settings struct {
	Mode  trust.Mode `json:"mode,omitempty"`
	Model string     `json:"model,omitempty"`
}

// settingsKey holds the [Settings] in a conversation's stored state.
const settingsKey = "server"

// ID names the conversation.
func (c *Conversation) ID() string { return c.id }

// checkMode refuses a mode that does not exist or that exceeds the principal's ceiling.
func checkMode(who principals.Principal, mode trust.Mode) error {
	if mode == "" {
		return nil
	}
	if parsed, err := config.ParseMode(string(mode)); err != nil || parsed != mode {
		return fmt.Errorf("%w: there is no mode %q; use readonly, manual, auto or full", ErrInvalid, mode)
	}
	if app.Stricter(mode, who.Mode) != mode {
		return fmt.Errorf("%w: your conversations may be at most in %s mode", ErrForbidden, who.Mode)
	}
	return nil
}

func (c *Conversation) loadSettings(ctx context.Context) error {
	saved, err := c.hub.workspace.Store().State(ctx, c.id, settingsKey)
	if err != nil || saved == "" {
		return err
	}
	return json.Unmarshal([]byte(saved), &c.chosen)
}

func (c *Conversation) saveSettings(ctx context.Context) error {
	data, _ := json.Marshal(c.chosen) // strings always encode
	return c.hub.workspace.Store().SetState(ctx, c.id, settingsKey, string(data))
}

// connect opens the session, which starts a new conversation if c has no id yet.
func (c *Conversation) connect(ctx context.Context) error {
	opts := c.hub.template
	opts.Resume, opts.Continue = c.id, false
	opts.Principal, opts.Ceiling, opts.Spending = c.who.Name, c.who.Mode, c.hub.spendingOf(c.who.Name)
	opts.Emit, opts.Ask, opts.AskUser = c.record, c.approve, c.askUser
	s, err := c.hub.workspace.NewSession(opts)
	if err != nil {
		return err
	}
	if c.chosen.Mode != "" {
		s.SetMode(c.chosen.Mode)
	}
	if c.chosen.Model != "" {
		if err := s.SetModel(ctx, c.chosen.Model); err != nil && c.id == "" {
			return errors.Join(fmt.Errorf("%w: %w", ErrInvalid, err), s.Close())
		} else if err != nil {
			c.chosen.Model = "" // the next session event names the model that takes over
		}
	}
	if err := s.Connect(ctx); err != nil {
		return errors.Join(err, s.Close())
	}
	c.session = s
	if c.id == "" {
		c.id = s.ID()
	}
	c.knownMessages = c.storedMessages(ctx)
	return nil
}

func (c *Conversation) storedMessages(ctx context.Context) int {
	stored, _ := c.hub.workspace.Store().Find(ctx, c.id) // one with no prompt yet is not stored
	return stored.Messages
}

// beginWork locks the conversation in the store for a turn or other work, and loads
// whatever the terminal has added to it. It needs c.mu. The caller ends the work with
// endWork.
func (c *Conversation) beginWork(ctx context.Context) (work context.Context, err error) {
	switch {
	case c.stopWork != nil:
		return nil, fmt.Errorf("%w: the conversation is at work; wait, or stop it", ErrConflict)
	case c.closing || c.hub.ctx.Err() != nil:
		return nil, errClosing
	case c.session == nil:
		err = c.connect(ctx)
	default:
		if err = c.session.Reclaim(ctx, false); err == nil && c.storedMessages(ctx) != c.knownMessages {
			err = c.session.Reclaim(ctx, true)
		}
	}
	if errors.Is(err, store.ErrInUse) {
		return nil, fmt.Errorf("%w: %w", ErrConflict, err)
	}
	if err == nil {
		err = errors.Join(c.log.takeError(), c.catchUp(ctx, true), c.saveSettings(ctx))
	}
	if err != nil {
		if c.session != nil {
			c.session.Release()
		}
		return nil, err
	}
	work, c.stopWork = context.WithCancel(c.hub.ctx)
	c.hub.working.Add(1)
	return work, nil
}

// endWork undoes beginWork. It needs c.mu.
func (c *Conversation) endWork() {
	c.stopWork()
	c.stopWork, c.inTurn, c.loggedUntil, c.knownMessages = nil, false, time.Now(), c.storedMessages(context.Background())
	c.session.Release()
	c.hub.working.Done()
}

// Do runs work other than a turn, such as an undo or a call of a plugin, while the
// conversation does nothing else. Prompts that arrive meanwhile are queued.
func (c *Conversation) Do(ctx context.Context, work func(context.Context, *app.Session) error) error {
	c.mu.Lock()
	workCtx, err := c.beginWork(ctx)
	session := c.session
	c.mu.Unlock()
	if err != nil {
		return err
	}
	defer c.finish()
	return work(workCtx, session)
}

// Configure changes the mode or the model, also during a turn.
func (c *Conversation) Configure(ctx context.Context, change Settings) error {
	if err := checkMode(c.who, change.Mode); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopWork == nil {
		if _, err := c.beginWork(ctx); err != nil {
			return err
		}
		defer c.endWork()
	}
	if change.Model != "" {
		if err := c.session.SetModel(ctx, change.Model); err != nil {
			return fmt.Errorf("%w: %w", ErrInvalid, err)
		}
	}
	if change.Mode != "" {
		c.session.SetMode(change.Mode)
	}
	c.chosen = Settings{cmp.Or(change.Mode, c.chosen.Mode), cmp.Or(change.Model, c.chosen.Model)}
	return c.saveSettings(ctx)
}

func (c *Conversation) activity() (running, asking bool) {
	c.eventsMu.Lock()
	asking = len(c.questions) > 0
	c.eventsMu.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stopWork != nil, asking
}

// markClosing keeps any more work from starting, unless some is running. It reports
// whether it did.
func (c *Conversation) markClosing() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closing = c.stopWork == nil
	return c.closing
}

// close releases the session and the log, which ends every [Conversation.Follow].
func (c *Conversation) close() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session != nil {
		err = c.session.Close()
	}
	if c.storedMessages(context.Background()) == 0 {
		os.Remove(c.log.file.Name())
	}
	return errors.Join(err, c.log.close())
}
