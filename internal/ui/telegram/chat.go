package telegram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/go-telegram/bot/models"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/internal/ui/hub"
	"github.com/mentask-go/mentask/trust"
)

const help = `Write what you want done. A picture or a text file goes along with its caption.

/new starts a new conversation
/stop stops the turn
/mode MODE chooses readonly, manual or auto
/diff sends what this conversation has changed
/file PATH sends a file
/NAME runs a custom command, skill or plugin`

// chat is the bot's exchange with one user in one Telegram chat.
type chat struct {
	*Bot
	member
	who principals.Principal
	// view shows the current conversation. It is nil before the first message.
	view *view
}

func (c *chat) receive(ctx context.Context, m *models.Message) error {
	text := withoutBotName(cmp.Or(m.Text, m.Caption))
	command, argument, _ := strings.Cut(strings.TrimSpace(text), " ")
	if command == "/start" || command == "/help" {
		c.say(ctx, c.chatID, help)
		return nil
	}
	conversation, err := c.conversation(ctx, command == "/new")
	if err != nil {
		return err
	}
	switch argument = strings.TrimSpace(argument); command {
	case "/new":
		c.say(ctx, c.chatID, "This is a new conversation.")
	case "/stop":
		c.say(ctx, c.chatID, strings.Join(append([]string{"Stopping."}, conversation.Interrupt()...), "\nNot sent: "))
	case "/mode":
		return c.setMode(ctx, conversation, trust.Mode(strings.ToLower(argument)))
	case "/diff":
		c.sendFile(ctx, conversation, "changes.diff", func(_ context.Context, s *app.Session) ([]byte, error) {
			diff, err := s.Diff()
			return []byte(diff), err
		})
	case "/file":
		c.sendFile(ctx, conversation, filepath.Base(argument), func(ctx context.Context, s *app.Session) ([]byte, error) {
			return s.Download(ctx, argument, limits.TelegramFileBytes)
		})
	default:
		return c.prompt(ctx, conversation, text, m)
	}
	return nil
}

// withoutBotName turns "/NAME@BOT words", as a group sends a command, into "/NAME words".
func withoutBotName(text string) string {
	end := strings.IndexFunc(text+" ", unicode.IsSpace)
	command, _, _ := strings.Cut(text[:end], "@")
	if strings.LastIndexByte(text[:end], '/') != 0 { // it is a word or a path
		return text
	}
	return command + text[end:]
}

// conversation returns the chat's conversation, or starts one, and makes sure that a
// view shows it. The choice is stored, so it survives a restart of the server.
func (c *chat) conversation(ctx context.Context, fresh bool) (conversation *hub.Conversation, err error) {
	w := c.hub.Workspace()
	stateID, key := "telegram:"+w.Dirs().Workspace, fmt.Sprint(c.chatID, "/", c.userID)
	id, err := w.Store().State(ctx, stateID, key)
	if err != nil {
		return nil, err
	}
	if conversation, err = c.hub.Conversation(ctx, c.who, id); fresh || errors.Is(err, hub.ErrNotFound) {
		if conversation != nil {
			conversation.Interrupt() // nobody would see its questions
		}
		if conversation, err = c.hub.Start(ctx, c.who, hub.Settings{}); err == nil {
			err = w.Store().SetState(ctx, stateID, key, conversation.ID())
		}
	}
	if err != nil || c.view != nil && c.view.conversation == conversation && c.view.ctx.Err() == nil {
		return conversation, err
	}
	if c.view != nil {
		c.view.stop()
	}
	c.view, err = c.show(ctx, conversation)
	return conversation, err
}

func (c *chat) setMode(ctx context.Context, conversation *hub.Conversation, mode trust.Mode) error {
	if mode != "" {
		if err := conversation.Configure(ctx, hub.Settings{Mode: mode}); err != nil {
			return err
		}
	}
	status, err := conversation.Status(ctx)
	if err == nil {
		c.say(ctx, c.chatID, fmt.Sprintf("The mode is %s.", status.Mode))
	}
	return err
}

// sendFile sends what read returns. It works in the background, since reading may need
// the user's approval.
func (c *chat) sendFile(ctx context.Context, conversation *hub.Conversation, name string, read func(context.Context, *app.Session) ([]byte, error)) {
	c.background.Go(func() {
		var data []byte
		err := conversation.Do(ctx, func(work context.Context, s *app.Session) (err error) {
			work, cancel := context.WithCancel(work)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			data, err = read(work, s)
			return err
		})
		switch {
		case err != nil:
			c.say(ctx, c.chatID, c.hub.Workspace().Scrub(err.Error()))
		case len(data) == 0:
			c.say(ctx, c.chatID, name+" is empty.")
		default:
			c.upload(ctx, c.chatID, name, data)
		}
	})
}

// prompt sends a message to the model, as the answer to its question if one waits.
func (c *chat) prompt(ctx context.Context, conversation *hub.Conversation, text string, m *models.Message) error {
	if question := c.view.openQuestion(); question != "" && m.Text != "" {
		return conversation.Answer(question, hub.Reply{Answer: text})
	}
	prompt := hub.Prompt{Text: text}
	var fileID, name string
	switch {
	case m.Document != nil:
		fileID, name = m.Document.FileID, m.Document.FileName
	case len(m.Photo) > 0:
		fileID, name = m.Photo[len(m.Photo)-1].FileID, "photo" // the last size is the largest
	case text == "":
		return errors.New("only text, pictures and text files can be sent")
	}
	if fileID != "" {
		data, err := c.download(ctx, fileID)
		if err != nil {
			return fmt.Errorf("%s could not be fetched, so nothing was sent: %w", name, err)
		}
		prompt.Files = []hub.Attachment{{Name: name, Data: data}}
	}
	queued, err := conversation.Send(ctx, prompt)
	if queued {
		c.say(ctx, c.chatID, "That waits for this turn to end. /stop ends it now.")
	}
	return err
}
