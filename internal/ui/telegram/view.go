package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/go-telegram/bot"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/hub"
)

// view is the [hub.Follower] that shows one conversation in a chat: a message of
// progress for each turn, then its answer.
type view struct {
	*chat
	conversation *hub.Conversation
	ctx          context.Context
	stop         context.CancelFunc

	progress progress

	mu sync.Mutex
	// questions holds the questions that wait, by their id.
	questions map[string]shownQuestion
}

// progress is the message that is edited as a turn goes on.
type progress struct {
	// message is 0 until it is sent.
	message int
	heading string
	lines   []string
	shown   string
	shownAt time.Time
	// failure says why the turn was cut short.
	failure string
}

var errRemoved = errors.New("the person is no longer a principal")

// show follows a conversation from its latest event on.
func (c *chat) show(ctx context.Context, conversation *hub.Conversation) (*view, error) {
	status, err := conversation.Status(ctx)
	if err != nil {
		return nil, err
	}
	v := &view{chat: c, conversation: conversation, questions: map[string]shownQuestion{}}
	v.ctx, v.stop = context.WithCancel(ctx)
	c.background.Go(func() {
		defer v.stop() // so that the chat's next message starts another view
		_ = conversation.Follow(v.ctx, status.Events, v)
	})
	return v, nil
}

func (v *view) Event(_ int64, data []byte) error {
	var e event.Event
	if err := json.Unmarshal(data, &e); err != nil || e.Type == event.Text || e.Type == event.Reasoning || e.Type == event.Progress {
		return err
	}
	if who, _ := v.people.ByTelegram(v.userID); who != v.who {
		return errRemoved
	}
	switch p := &v.progress; {
	case e.Type == hub.QuestionEvent:
		return v.ask(data)
	case e.Type == hub.AnswerEvent:
		v.markAnswered(e.ID, e.Text)
	case e.Parent != "":
	case e.Type == hub.PromptEvent:
		*p = progress{heading: "Working…"}
	case e.Type == event.ToolCall:
		p.add(fmt.Sprintf("→ %s %.100s", e.Title, e.Subject))
	case e.Type == event.ToolResult && e.IsError:
		p.add(fmt.Sprintf("✗ %.200s", strings.Join(strings.Fields(e.Content), " ")))
	case e.Type == event.Notice && (e.Kind == "error" || e.Kind == "limit"):
		p.failure = e.Text
	case e.Type == event.Notice:
		p.add(fmt.Sprintf("%.200s", e.Text))
	case e.Type == event.File:
		v.sendFile(e)
	case e.Type == event.Done:
		v.finish(e)
	}
	return nil
}

func (v *view) sendFile(e event.Event) {
	data, err := os.ReadFile(e.Path)
	switch {
	case err != nil:
		v.say(v.ctx, v.chatID, e.Name+" was attached, but can no longer be read.")
	case len(data) == 0: // Telegram refuses such a file
		v.say(v.ctx, v.chatID, e.Name+" was attached, and is empty.")
	default:
		v.upload(v.ctx, v.chatID, e.Name, data)
	}
}

func (p *progress) add(line string) {
	const maxLines = 8
	p.lines = append(p.lines[max(0, len(p.lines)-maxLines+1):], line)
}

func (v *view) finish(done event.Event) {
	p := &v.progress
	if p.heading = "Done."; done.Reason != "completed" {
		p.heading = "Stopped."
		done.Text = strings.TrimSpace(done.Text + "\n\nStopped: " + strings.TrimSpace(done.Reason+". "+p.failure))
	}
	if p.message != 0 {
		v.showProgress()
	}
	*p = progress{}
	v.say(v.ctx, v.chatID, done.Text)
}

// Idle brings the progress message up to date. Events wait meanwhile, so a fast
// turn costs few edits.
func (v *view) Idle() error {
	if v.progress.heading != "" {
		v.showProgress()
	}
	return v.ctx.Err()
}

func (v *view) showProgress() {
	p := &v.progress
	text := strings.Join(append([]string{p.heading}, p.lines...), "\n")
	if text == p.shown { // Telegram refuses an edit that changes nothing
		return
	}
	sleep(v.ctx, time.Until(p.shownAt.Add(limits.TelegramPause)))
	if p.message == 0 {
		p.message = v.send(v.ctx, &bot.SendMessageParams{ChatID: v.chatID, Text: text, DisableNotification: true})
	} else {
		v.edit(v.ctx, v.chatID, p.message, text)
	}
	p.shown, p.shownAt = text, time.Now()
}
