package hub

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
)

// History is some whole turns of a conversation.
type History struct {
	// Events has each run of fragments joined into one.
	Events []json.RawMessage `json:"events"`
	// Earlier is the value of before that returns the turns before these, or 0 if there
	// are none.
	Earlier int64 `json:"earlier"`
	// Last is the number of the last event, to follow the conversation from.
	Last int64 `json:"last"`
}

var errPastLast = errors.New("the last event that was asked for has been read")

// History returns the latest turns before the event numbered before or, if that is
// 0, the latest of all. Its cost does not grow with the conversation's length.
func (c *Conversation) History(ctx context.Context, before int64) (History, error) {
	if err := c.refreshLog(ctx); err != nil {
		return History{}, err
	}
	last, _ := c.log.state()
	if before > 0 {
		last = min(last, before-1)
	}
	position := c.log.turnsBack(last, limits.PageTurns)
	history := History{Last: last}
	if position.count > 0 {
		history.Earlier = position.count + 1
	}
	joined := joiner{events: []json.RawMessage{}}
	_, err := position.read(func(number int64, data []byte) error {
		if number > last {
			return errPastLast
		}
		joined.add(data)
		return nil
	})
	if err != nil && !errors.Is(err, errPastLast) {
		return History{}, err
	}
	joined.endRun()
	history.Events = joined.events
	return history, nil
}

// joiner collects events, and joins the fragments that follow each other.
type joiner struct {
	events []json.RawMessage
	// first is the first fragment of the current run, and text holds the texts of the
	// whole run.
	first event.Event
	text  strings.Builder
}

func (j *joiner) add(data []byte) {
	var e event.Event
	isFragment := isType(data, event.Text) || isType(data, event.Reasoning) || isType(data, event.Progress)
	if !isFragment || json.Unmarshal(data, &e) != nil || e.Text == "" {
		if j.endRun(); json.Valid(data) { // a damaged line must not hide the rest
			j.events = append(j.events, data)
		}
		return
	}
	if e.Type != j.first.Type || e.Parent != j.first.Parent || e.ID != j.first.ID {
		j.endRun()
		j.first = e
	}
	j.text.WriteString(e.Text)
}

func (j *joiner) endRun() {
	if j.first.Text = j.text.String(); j.first.Text != "" {
		data, _ := json.Marshal(j.first) // it was decoded from JSON
		j.events = append(j.events, data)
	}
	j.first = event.Event{}
	j.text.Reset()
}
