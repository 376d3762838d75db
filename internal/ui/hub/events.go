package hub

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/llm"
)

// The types of event that only a hub's stream has.
const (
	PromptEvent   event.Type = "prompt"   // Text, which starts a turn, and the names of its files
	QueuedEvent   event.Type = "queued"   // Text, which waits
	QuestionEvent event.Type = "question" // see [Question]
	AnswerEvent   event.Type = "answer"   // ID of the question, and Text; with no Text it was withdrawn
)

// own marks an event of the hub's as this conversation's.
func (c *Conversation) own(e event.Event) event.Event {
	e.Session, e.Principal = c.id, c.who.Name
	return e
}

// Notify adds a notice to the conversation's events.
func (c *Conversation) Notify(kind, text string) {
	c.record(c.own(event.Event{Type: event.Notice, Kind: kind, Text: c.hub.workspace.Scrub(text)}))
}

// record takes the session's events.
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

// openLog also notes whether the log ends inside a turn, or at a question.
func (c *Conversation) openLog() error {
	log, err := openLog(c.hub.workspace.Dirs().Events(c.id), func(data []byte) {
		var e struct{ ID, Text string }
		switch {
		case isType(data, event.Done):
			c.cutPrompt = nil
		case isType(data, PromptEvent) && json.Unmarshal(data, &e) == nil:
			c.cutPrompt = &e.Text
		case isType(data, QuestionEvent) && json.Unmarshal(data, &e) == nil:
			c.cutQuestions = append(c.cutQuestions, e.ID)
		case isType(data, AnswerEvent) && json.Unmarshal(data, &e) == nil:
			c.cutQuestions = slices.DeleteFunc(c.cutQuestions, func(id string) bool { return id == e.ID })
		}
	})
	if err != nil {
		return err
	}
	c.eventsMu.Lock()
	defer c.eventsMu.Unlock()
	c.log = log
	_, c.logged = log.state()
	if len(c.early) > 0 {
		log.add(c.early...)
	}
	return nil
}

// catchUp ends a turn that an earlier server left open, and adds events for what
// another front end has stored since the log's last turn. Claimed says that
// the caller has the conversation's lock in the store. It needs c.mu.
func (c *Conversation) catchUp(ctx context.Context, claimed bool) error {
	db := c.hub.workspace.Store()
	stored, _ := db.Find(ctx, c.id) // one with no prompt yet is not stored
	inTurn := c.cutPrompt != nil || c.runsElsewhere
	if c.stopWork != nil || !stored.Updated.After(c.logged) && !inTurn && len(c.cutQuestions) == 0 {
		return nil
	}
	// This comes first, since a turn may end while the transcript is read.
	openElsewhere := !claimed && c.isOpenElsewhere()
	entries, err := db.Transcript(ctx, c.id)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e store.Entry) bool { return !e.Time.After(c.logged) || e.Role == llm.System })
	var beforeLast, last llm.Message
	if c.cutPrompt != nil && len(entries) > 0 && entries[0].Role == llm.User && entries[0].Text == *c.cutPrompt {
		entries = entries[1:] // a prompt is stored just after its event is logged
	}
	var events []any
	for _, id := range c.cutQuestions {
		events = append(events, c.own(event.Event{Type: AnswerEvent, ID: id}))
	}
	endTurn := func() {
		if inTurn {
			events = append(events, c.own(doneAfter(beforeLast, last)))
		}
	}
	for _, entry := range entries {
		if entry.Level != "" { // it starts a turn
			endTurn()
		}
		for _, e := range c.eventsOf(entry.Message) {
			events = append(events, c.own(e))
		}
		beforeLast, last, inTurn, c.logged = last, entry.Message, true, entry.Time
	}
	c.runsElsewhere = inTurn && openElsewhere && doneAfter(beforeLast, last).Reason == "interrupted"
	if !c.runsElsewhere {
		endTurn()
	}
	if c.cutPrompt, c.cutQuestions = nil, nil; len(events) > 0 {
		c.log.add(events...)
	}
	return nil
}

// isOpenElsewhere reports whether another agent has the conversation's lock.
func (c *Conversation) isOpenElsewhere() bool {
	db := c.hub.workspace.Store()
	defer db.Release(c.id)
	return errors.Is(db.Claim(c.id), store.ErrInUse)
}

// doneAfter returns the event that ends a stored turn, given its last two messages.
func doneAfter(beforeLast, last llm.Message) event.Event {
	// A routine, a "/PLUGIN" and a final call store a reply that is only a note.
	resultIsReply := beforeLast.Role == llm.Tool && last.Text == "" && last.Note != ""
	switch {
	case last.Role != llm.Assistant || len(last.Calls) > 0:
		return event.Event{Type: event.Done, Reason: "interrupted"}
	case resultIsReply && beforeLast.IsError:
		return event.Event{Type: event.Done, Reason: "error"}
	case resultIsReply:
		return event.Event{Type: event.Done, Reason: "completed", Text: beforeLast.Text}
	}
	return event.Event{Type: event.Done, Reason: "completed", Text: last.Text}
}

// eventsOf returns the events that a stored message stands for.
func (c *Conversation) eventsOf(m llm.Message) (events []event.Event) {
	switch {
	case m.Role == llm.User && m.Level != "":
		return []event.Event{{Type: PromptEvent, Text: m.Text}}
	case m.Role == llm.User && m.Text != "":
		return []event.Event{{Type: event.Notice, Kind: "steer", Text: m.Text}}
	case m.Role == llm.Tool:
		return []event.Event{{Type: event.ToolResult, ID: m.CallID, Name: m.Name, Content: m.Text, IsError: m.IsError}}
	case m.Role != llm.Assistant:
		return nil
	}
	if m.Reasoning != "" {
		events = append(events, event.Event{Type: event.Reasoning, Text: m.Reasoning})
	}
	if m.Text != "" {
		events = append(events, event.Event{Type: event.Text, Text: m.Text})
	}
	for _, call := range m.Calls {
		events = append(events, c.hub.workspace.Registry().Describe(call))
	}
	return events
}

// Follower receives a conversation's events.
type Follower interface {
	// Event is given an event as JSON, with its number.
	Event(number int64, data []byte) error
	// Idle is called when there is no further event for now, and again at intervals.
	Idle() error
}

// Follow passes on the events after the one numbered after, until ctx ends, the
// follower fails or the conversation is closed. A question that still waits is
// sent in any case: if it was sent before, again under the number after.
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
	pulse := time.Tick(limits.StreamPulse)
	for place := c.log.turnsBack(after, 1); ; {
		grown, err := place.read(func(number int64, data []byte) error {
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
		case <-pulse:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *Conversation) refreshLog(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.catchUp(ctx, false)
}
