package hub

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/picture"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
)

// Prompt is what a person sends.
type Prompt struct {
	Text  string       `json:"text"`
	Files []Attachment `json:"files,omitempty"`
	// Steer hands the text to a running turn at its next step. Without it, the text
	// waits for that turn to end, as a command ("/NAME") always does.
	Steer bool `json:"steer,omitempty"`
}

// Attachment is a picture or a text file that goes with a prompt.
type Attachment struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// input is a prompt as the model gets it, with the names of its files.
type input struct {
	llm.Message
	files []string
}

// promptEvent is a [PromptEvent].
type promptEvent struct {
	Type      event.Type `json:"type"`
	Text      string     `json:"text"`
	Session   string     `json:"session"`
	Principal string     `json:"principal"`
	Files     []string   `json:"files,omitempty"`
}

func (p Prompt) toInput() (input, error) {
	m := input{Message: llm.Message{Text: p.Text}}
	if strings.TrimSpace(p.Text) == "" && len(p.Files) == 0 {
		return m, fmt.Errorf("%w: the prompt is empty", ErrInvalid)
	}
	for _, f := range p.Files {
		name, kind := termtext.Line(f.Name), http.DetectContentType(f.Data)
		m.files = append(m.files, name)
		if picture.Supported(kind) {
			m.Images = append(m.Images, llm.Image{MediaType: kind, Data: f.Data})
			continue
		}
		text, err := textfile.Decode(f.Data)
		switch {
		case err != nil || !strings.HasPrefix(kind, "text/"):
			return m, fmt.Errorf("%w: %s is neither a picture nor Unicode text; put it in the workspace and name it", ErrInvalid, name)
		case len(text) > limits.AttachedTextBytes:
			return m, fmt.Errorf("%w: %s is over %d kB; put it in the workspace and name it", ErrInvalid, name, limits.AttachedTextBytes>>10)
		}
		m.Note += fmt.Sprintf("The user attached %s:\n%s\n", name, text)
	}
	return m, nil
}

// Send starts a turn or, if the conversation is at work, queues the prompt.
func (c *Conversation) Send(ctx context.Context, p Prompt) (queued bool, err error) {
	prompt, err := p.toInput()
	if err != nil {
		return false, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.inTurn && p.Steer && !strings.HasPrefix(p.Text, "/"):
		c.session.Conversation().Steer(prompt.Message)
	case c.stopWork == nil:
		return false, c.start(ctx, prompt)
	case len(c.queue) >= limits.QueuedPrompts:
		return false, fmt.Errorf("%w: %d prompts are waiting already", ErrConflict, len(c.queue))
	default:
		c.queue = append(c.queue, prompt)
	}
	c.log.add(c.stamp(event.Event{Type: QueuedEvent, Text: c.hub.workspace.Scrub(prompt.Text)}))
	return true, nil
}

// start begins a turn, which runs in the background. It needs c.mu.
func (c *Conversation) start(ctx context.Context, prompt input) error {
	turn, err := c.beginWork(ctx)
	if err != nil {
		return err
	}
	session := c.session
	if model := session.Model(); len(prompt.Images) > 0 && !model.Images {
		c.endWork()
		return fmt.Errorf("%w: %s takes no pictures", ErrInvalid, model.ID)
	}
	c.inTurn = true
	c.log.add(promptEvent{PromptEvent, c.hub.workspace.Scrub(prompt.Text), c.id, c.who.Name, prompt.files})
	go func() {
		defer c.finish()
		_, _ = session.Run(turn, expand(turn, session, prompt.Message)) // its events say what went wrong
	}()
	return nil
}

// expand turns a skill or custom command into its prompt, and reads the files that
// the text names after an "@".
func expand(ctx context.Context, s *app.Session, typed llm.Message) llm.Message {
	m := typed
	if command, ok := s.Expand(ctx, typed.Text); ok {
		m.Text, m.Note = command.Text, command.Note+typed.Note
	} else if strings.HasPrefix(typed.Text, "/") {
		return m // an "@" in a plugin's arguments names no file
	}
	m.Note += s.AttachMentioned(ctx, typed.Text)
	return m
}

// finish ends a piece of work, and starts the next prompt that waits. A turn's
// "done" is sent only now, so that whoever sees it finds the conversation free.
func (c *Conversation) finish() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requeueSteering()
	wasTurn := c.inTurn
	c.endWork()
	if wasTurn {
		c.eventsMu.Lock()
		c.log.add(c.done)
		c.eventsMu.Unlock()
	}
	for len(c.queue) > 0 && c.stopWork == nil {
		next := c.queue[0]
		c.queue = c.queue[1:]
		if err := c.start(context.Background(), next); err != nil {
			c.Notify("error", fmt.Sprintf("a waiting prompt was not sent: %v", err))
		}
	}
}

// Interrupt stops the running work. The queued prompts may no longer make sense, so it
// drops them and returns their texts.
func (c *Conversation) Interrupt() (unsent []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopWork != nil {
		c.stopWork()
		c.requeueSteering()
	}
	unsent, c.queue = textsOf(c.queue), nil
	return unsent
}

// requeueSteering moves steering that the turn has not read to the front of the
// queue. It needs c.mu.
func (c *Conversation) requeueSteering() {
	if unread, ok := c.session.Conversation().Next(); ok {
		c.queue = slices.Insert(c.queue, 0, input{Message: unread})
	}
}

func textsOf(prompts []input) []string {
	texts := make([]string, len(prompts))
	for i, prompt := range prompts {
		texts[i] = prompt.Text
	}
	return texts
}
