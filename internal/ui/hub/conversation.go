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

// Conversation is a conversation that the hub has open. Between turns it is not
// locked, so that the terminal can take it up. It is safe for concurrent use.
type Conversation struct {
	hub *Hub
	id  string
	who principals.Principal
	// The hub's lock guards these.
	used      time.Time
	wasStored bool

	// eventsMu guards what a session's callbacks touch, so that they never wait for mu.
	eventsMu sync.Mutex
	log      *eventLog
	// early holds the notices that came before the log was open.
	early []any
	// done is the running turn's last event, held until the turn is wound up.
	done      event.Event
	questions []*pending

	mu sync.Mutex
	// session is nil until the conversation is more than read.
	session *app.Session
	chosen  Settings
	// seen is how many stored messages the session knows of.
	seen int
	// stopWork is set while a turn or other work holds the conversation.
	stopWork context.CancelFunc
	inTurn   bool
	queue    []input
	retired  bool
	// logged is the time up to which the stored messages have their events.
	logged time.Time
	// cutPrompt is the prompt of a turn that an earlier server did not end.
	cutPrompt *string
	// cutQuestions are the ids of the questions that waited when that server ended.
	cutQuestions []string
	// runsElsewhere is set while the log ends inside a turn of another front end's.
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

func allowMode(who principals.Principal, mode trust.Mode) error {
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
	c.seen = c.storedMessages(ctx)
	return nil
}

func (c *Conversation) storedMessages(ctx context.Context) int {
	stored, _ := c.hub.workspace.Store().Find(ctx, c.id) // one with no prompt yet is not stored
	return stored.Messages
}

// hold takes the conversation for a piece of work, with whatever the terminal has
// added to it. It needs c.mu, and is ended by letGo.
func (c *Conversation) hold(ctx context.Context) (work context.Context, err error) {
	switch {
	case c.stopWork != nil:
		return nil, fmt.Errorf("%w: the conversation is at work; wait, or stop it", ErrConflict)
	case c.retired || c.hub.life.Err() != nil:
		return nil, fmt.Errorf("%w: the conversation is being closed; try again", ErrConflict)
	case c.session == nil:
		err = c.connect(ctx)
	default:
		if err = c.session.Reclaim(ctx, false); err == nil && c.storedMessages(ctx) != c.seen {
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
	work, c.stopWork = context.WithCancel(c.hub.life)
	c.hub.turns.Add(1)
	return work, nil
}

// letGo needs c.mu.
func (c *Conversation) letGo() {
	c.stopWork()
	c.stopWork, c.inTurn, c.logged, c.seen = nil, false, time.Now(), c.storedMessages(context.Background())
	c.session.Release()
	c.hub.turns.Done()
}

// Do runs work that is no turn, such as an undo or a call of a plugin, while the
// conversation does nothing else. Prompts that arrive meanwhile wait for it.
func (c *Conversation) Do(ctx context.Context, work func(context.Context, *app.Session) error) error {
	c.mu.Lock()
	held, err := c.hold(ctx)
	session := c.session
	c.mu.Unlock()
	if err != nil {
		return err
	}
	defer c.finish()
	return work(held, session)
}

// Configure changes the mode or the model, also during a turn.
func (c *Conversation) Configure(ctx context.Context, change Settings) error {
	if err := allowMode(c.who, change.Mode); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopWork == nil {
		if _, err := c.hold(ctx); err != nil {
			return err
		}
		defer c.letGo()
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

// retire keeps any more work from starting, unless some is under way.
func (c *Conversation) retire() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.retired = c.stopWork == nil
	return c.retired
}

// close also ends every [Conversation.Follow], whose caller may open it anew.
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
