package hub

import (
	"context"
	"errors"
	"slices"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/llm"
)

func (c *Conversation) refreshLog(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.catchUp(ctx, false)
}

// catchUp ends a turn that an earlier server left unfinished, and logs events for the
// messages that another front end has stored since the log's last turn. Claimed is set
// if the caller holds the conversation's lock in the store. It needs c.mu.
func (c *Conversation) catchUp(ctx context.Context, claimed bool) error {
	db := c.hub.workspace.Store()
	stored, _ := db.Find(ctx, c.id) // one with no prompt yet is not stored
	inTurn := c.unfinishedPrompt != nil || c.runsElsewhere
	if c.stopWork != nil || !stored.Updated.After(c.loggedUntil) && !inTurn && len(c.unanswered) == 0 {
		return nil
	}
	// This comes first, since a turn may end while the transcript is read.
	openElsewhere := !claimed && c.isOpenElsewhere()
	entries, err := db.Transcript(ctx, c.id)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e store.Entry) bool { return !e.Time.After(c.loggedUntil) || e.Role == llm.System })
	var beforeLast, last llm.Message
	if c.unfinishedPrompt != nil && len(entries) > 0 && entries[0].Role == llm.User && entries[0].Text == *c.unfinishedPrompt {
		entries = entries[1:] // a prompt is stored just after its event is logged
	}
	var events []any
	for _, id := range c.unanswered {
		events = append(events, c.stamp(event.Event{Type: AnswerEvent, ID: id}))
	}
	endTurn := func() {
		if inTurn {
			events = append(events, c.stamp(doneAfter(beforeLast, last)))
		}
	}
	for _, entry := range entries {
		if entry.Level != "" { // it starts a turn
			endTurn()
		}
		for _, e := range c.eventsOf(entry.Message) {
			events = append(events, c.stamp(e))
		}
		beforeLast, last, inTurn, c.loggedUntil = last, entry.Message, true, entry.Time
	}
	c.runsElsewhere = inTurn && openElsewhere && doneAfter(beforeLast, last).Reason == "interrupted"
	if !c.runsElsewhere {
		endTurn()
	}
	if c.unfinishedPrompt, c.unanswered = nil, nil; len(events) > 0 {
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
