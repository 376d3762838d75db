package orchestrator

import "github.com/mentask-go/mentask/llm"

// queue holds input that arrived during a turn, in order.
type queue []queued

type queued struct {
	llm.Message
	steers bool
}

// Steer hands input to the running turn, which reads it at its next step. If
// the turn ends first, the input waits like any other.
func (c *Conversation) Steer(input llm.Message) { c.enqueue(queued{input, true}) }

// Queue keeps input until the running turn has ended.
func (c *Conversation) Queue(input llm.Message) { c.enqueue(queued{input, false}) }

// Next removes all waiting input and joins it into one prompt for [Conversation.Run].
func (c *Conversation) Next() (prompt llm.Message, ok bool) {
	return c.dequeue(func(queued) bool { return true })
}

func (c *Conversation) enqueue(q queued) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = append(c.queue, q)
}

func (c *Conversation) takeSteering() (llm.Message, bool) {
	return c.dequeue(func(q queued) bool { return q.steers })
}

func (c *Conversation) dequeue(want func(queued) bool) (joined llm.Message, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var rest queue
	for _, q := range c.queue {
		if !want(q) {
			rest = append(rest, q)
			continue
		}
		ok = true
		joined.Text, joined.Note = join(joined.Text, q.Text), join(joined.Note, q.Note)
		joined.Images = append(joined.Images, q.Images...)
	}
	c.queue, joined.Role = rest, llm.User
	return joined, ok
}
