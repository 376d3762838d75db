package hub

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/trust"
)

// Question is the event that asks a person. It waits for the first answer.
type Question struct {
	Type event.Type `json:"type"`
	ID   string     `json:"id"`
	// Tool is the tool that the gate asks about, or "ask_user" for the model's own
	// question. See [Question.TakesText] for the answers.
	Tool string `json:"tool"`
	// Reason says why the gate asks, or is the model's question.
	Reason  string   `json:"reason"`
	Options []string `json:"options,omitempty"`

	// Call is the id of the tool_call event. The fields after it describe the call as the
	// gate saw it.
	Call         string   `json:"call,omitempty"`
	Command      string   `json:"command,omitempty"`
	Diff         string   `json:"diff,omitempty"`
	Source       string   `json:"source,omitempty"`
	Reads        []string `json:"reads,omitempty"`
	Writes       []string `json:"writes,omitempty"`
	Hosts        []string `json:"hosts,omitempty"`
	Capabilities []string `json:"capabilities,omitempty"`
	// Always lists the rules that the answer "always" would save.
	Always []string `json:"always,omitempty"`
	// TrustsFolder is set when a yes also trusts the workspace.
	TrustsFolder bool `json:"trusts_folder,omitempty"`

	Session   string `json:"session"`
	Principal string `json:"principal"`
}

// askUserTool is the Tool of a question of the model's own.
const askUserTool = "ask_user"

// TakesText reports whether q is the model's own question, which takes any text.
// The gate's takes "yes", "no" or, if Always is not empty, "always".
func (q Question) TakesText() bool { return q.Tool == askUserTool && q.Call == "" }

// Reply answers a [Question].
type Reply struct {
	Answer string `json:"answer"`
	// Instead goes to the model with a "no".
	Instead string `json:"instead,omitempty"`
}

// pending is a question that waits.
type pending struct {
	Question
	number int64
	reply  chan Reply
}

func (c *Conversation) approve(ctx context.Context, q trust.Question) (trust.Answer, error) {
	a, scrub := q.Access, c.hub.workspace.Scrub
	reply, err := c.ask(ctx, Question{
		Tool: q.Tool, Reason: scrub(q.Reason), Call: q.CallID, Command: scrub(a.Command), Diff: scrub(a.Diff), Source: scrub(a.Source),
		Reads: a.Reads, Writes: a.Writes, Hosts: a.Hosts, Capabilities: a.Capabilities, Always: q.Rules, TrustsFolder: q.TrustFolder,
	})
	return trust.Answer{Allow: reply.Answer == "yes" || reply.Answer == "always", Always: reply.Answer == "always", Instructions: reply.Instead}, err
}

func (c *Conversation) askUser(ctx context.Context, question string, options []string) (string, error) {
	reply, err := c.ask(ctx, Question{Tool: askUserTool, Reason: c.hub.workspace.Scrub(question), Options: options})
	return reply.Answer, err
}

func (c *Conversation) ask(ctx context.Context, q Question) (Reply, error) {
	q.Type, q.ID, q.Session, q.Principal = QuestionEvent, "q"+strings.ToLower(rand.Text()[:11]), c.id, c.who.Name
	p := &pending{Question: q, reply: make(chan Reply, 1)}
	c.eventsMu.Lock()
	p.number, c.questions = c.log.add(q), append(c.questions, p)
	c.eventsMu.Unlock()
	select {
	case reply := <-p.reply:
		return reply, nil
	case <-ctx.Done():
		c.eventsMu.Lock()
		defer c.eventsMu.Unlock()
		if slices.Contains(c.questions, p) {
			c.resolve(p, Reply{})
		}
		return Reply{}, ctx.Err()
	}
}

// Answer answers a waiting question. Only the first answer counts.
func (c *Conversation) Answer(question string, reply Reply) error {
	c.eventsMu.Lock()
	defer c.eventsMu.Unlock()
	i := slices.IndexFunc(c.questions, func(p *pending) bool { return p.ID == question })
	if i < 0 {
		return fmt.Errorf("%w: no question %q is waiting; it may have been answered already", ErrConflict, question)
	}
	switch p := c.questions[i]; {
	case p.TakesText(), reply.Answer == "yes", reply.Answer == "no":
	case reply.Answer != "always":
		return fmt.Errorf("%w: the answer is yes, no or always", ErrInvalid)
	case !c.who.IsOwner():
		return fmt.Errorf("%w: only the owner can save a rule; answer yes or no", ErrForbidden)
	case len(p.Always) == 0:
		return fmt.Errorf("%w: no rule would cover this call; answer yes or no", ErrInvalid)
	}
	c.resolve(c.questions[i], reply)
	return nil
}

// resolve logs a question's reply and hands it to the asker. It needs c.eventsMu.
func (c *Conversation) resolve(p *pending, reply Reply) {
	c.questions = slices.DeleteFunc(c.questions, func(other *pending) bool { return other == p })
	c.log.add(c.stamp(event.Event{Type: AnswerEvent, ID: p.ID, Text: c.hub.workspace.Scrub(reply.Answer)}))
	p.reply <- reply
}

func (c *Conversation) waiting() []*pending {
	c.eventsMu.Lock()
	defer c.eventsMu.Unlock()
	return slices.Clone(c.questions)
}
