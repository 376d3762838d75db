package hub

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
)

// The types of event that only a hub's stream has.
const (
	PromptEvent   event.Type = "prompt"   // Text, which starts a turn, and the names of its files
	QueuedEvent   event.Type = "queued"   // Text, which waits
	QuestionEvent event.Type = "question" // see [Question]
	AnswerEvent   event.Type = "answer"   // ID of the question, and Text; with no Text it was withdrawn
)

// stamp sets the conversation and the principal of an event that the hub itself makes.
func (c *Conversation) stamp(e event.Event) event.Event {
	e.Session, e.Principal = c.id, c.who.Name
	return e
}

// Notify adds a notice to the conversation's events.
func (c *Conversation) Notify(kind, text string) {
	c.record(c.stamp(event.Event{Type: event.Notice, Kind: kind, Text: c.hub.workspace.Scrub(text)}))
}

// record logs an event of the session.
func (c *Conversation) record(e event.Event) {
	c.eventsMu.Lock()
	defer c.eventsMu.Unlock()
	switch {
	case c.log == nil:
		c.early = append(c.early, e)
	case e.Type == event.Done:
		c.done = e
	default:
		c.log.add(e)
	}
}

// openLog opens the conversation's log, and notes whether it ends inside a turn or at a
// question.
func (c *Conversation) openLog() error {
	log, err := openLog(c.hub.workspace.Dirs().Events(c.id), func(data []byte) {
		var e struct{ ID, Text string }
		switch {
		case isType(data, event.Done):
			c.unfinishedPrompt = nil
		case isType(data, PromptEvent) && json.Unmarshal(data, &e) == nil:
			c.unfinishedPrompt = &e.Text
		case isType(data, QuestionEvent) && json.Unmarshal(data, &e) == nil:
			c.unanswered = append(c.unanswered, e.ID)
		case isType(data, AnswerEvent) && json.Unmarshal(data, &e) == nil:
			c.unanswered = slices.DeleteFunc(c.unanswered, func(id string) bool { return id == e.ID })
		}
	})
	if err != nil {
		return err
	}
	c.eventsMu.Lock()
	defer c.eventsMu.Unlock()
	c.log = log
	_, c.loggedUntil = log.state()
	if len(c.early) > 0 {
		log.add(c.early...)
	}
	return nil
}

// Follower receives a conversation's events.
type Follower interface {
	// Event is given an event as JSON, with its number.
	Event(number int64, data []byte) error
	// Idle is called when there is no further event for now, and again at intervals.
	Idle() error
}

// Follow passes on the events whose number is above after, until ctx ends, the follower
// fails or the conversation is closed. A question that still waits is always sent: one
// that the follower has already had is sent again, with after as its number.
func (c *Conversation) Follow(ctx context.Context, after int64, f Follower) error {
	if err := c.refreshLog(ctx); err != nil {
		return err
	}
	count, _ := c.log.state()
	after = min(after, count)
	for _, q := range c.waiting() {
		if data, _ := json.Marshal(q.Question); q.number <= after { // strings always encode
			if err := f.Event(after, data); err != nil {
				return err
			}
		}
	}
	keepAlive := time.Tick(limits.StreamPulse)
	for position := c.log.turnsBack(after, 1); ; {
		grown, err := position.read(func(number int64, data []byte) error {
			if number <= after {
				return nil
			}
			return f.Event(number, data)
		})
		if err == nil {
			err = f.Idle()
		}
		if err != nil {
			return err
		}
		select {
		case <-grown:
		case <-keepAlive:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
