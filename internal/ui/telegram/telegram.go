// Package telegram is the front end for a Telegram bot. It polls for messages,
// and gives each person in each chat a conversation of a [hub.Hub].
package telegram

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
	"github.com/gofrs/flock"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/internal/ui/hub"
)

// Bot answers the messages of one Telegram bot.
type Bot struct {
	hub    *hub.Hub
	people *principals.Registry
	api    *bot.Bot
	lock   *flock.Flock
	notify func(text string)
	// reported holds the errors that the owner has been told of, since polling repeats
	// them.
	reported sync.Map

	// chats is used only by the goroutine that handles updates.
	chats      map[member]*chat
	background sync.WaitGroup
}

// member is one user in one chat. Users are known by id, since a user name can pass to
// someone else.
type member struct{ chatID, userID int64 }

// Open checks the token, and makes this process the bot's only poller. Notify tells the
// owner of errors. The caller must call [Bot.Run], which releases the lock.
func Open(h *hub.Hub, notify func(text string)) (*Bot, error) {
	w := h.Workspace()
	token := strings.TrimSpace(w.Config().Getenv("TELEGRAM_BOT_TOKEN"))
	if token == "" {
		return nil, &app.ConfigError{Err: errors.New("--telegram needs TELEGRAM_BOT_TOKEN; @BotFather on Telegram gives you one")}
	}
	w.Scrubber().Add(token)
	b := &Bot{hub: h, people: principals.Open(w.Dirs()), notify: notify, chats: map[member]*chat{}}
	b.lock = flock.New(filepath.Join(filepath.Dir(w.Dirs().Server()), fmt.Sprintf("telegram-%.8x.lock", sha256.Sum256([]byte(token)))))
	if held, err := b.lock.TryLock(); err != nil {
		return nil, err
	} else if !held {
		return nil, errors.New("another mentask is polling this Telegram bot, and Telegram allows one; stop that one first")
	}
	options := []bot.Option{
		bot.WithDefaultHandler(b.handle), bot.WithNotAsyncHandlers(), bot.WithErrorsHandler(b.report),
		bot.WithAllowedUpdates(bot.AllowedUpdates{"message", "callback_query"}),
	}
	if url := w.Config().TelegramURL; url != "" {
		options = append(options, bot.WithServerURL(strings.TrimSuffix(url, "/")))
	}
	var err error
	if b.api, err = bot.New(token, options...); err != nil {
		b.lock.Close()
		return nil, fmt.Errorf("cannot use the Telegram bot; check TELEGRAM_BOT_TOKEN: %s", w.Scrub(err.Error()))
	}
	return b, nil
}

// Run polls until ctx ends.
func (b *Bot) Run(ctx context.Context) {
	defer b.lock.Close()
	b.api.Start(ctx)
	b.background.Wait()
}

// report tells the owner of an error, once.
func (b *Bot) report(err error) {
	if err == nil || errors.Is(err, context.Canceled) {
		return
	}
	text := b.hub.Workspace().Scrub(err.Error())
	if errors.Is(err, bot.ErrorConflict) {
		text = "another program polls this bot, or it has a webhook; Telegram allows only one of them"
	}
	if _, reported := b.reported.LoadOrStore(text, true); !reported {
		b.notify(text)
	}
}

func (b *Bot) handle(ctx context.Context, _ *bot.Bot, update *models.Update) {
	if press := update.CallbackQuery; press != nil {
		_, err := b.api.AnswerCallbackQuery(ctx, &bot.AnswerCallbackQueryParams{CallbackQueryID: press.ID, Text: b.handlePress(press)})
		b.report(err)
		return
	}
	m := update.Message
	if m == nil || m.From == nil || m.From.IsBot {
		return
	}
	sender := member{m.Chat.ID, m.From.ID}
	who, known := b.people.ByTelegram(sender.userID)
	if !known {
		if m.Chat.Type == models.ChatTypePrivate {
			b.offerPairing(ctx, sender)
		}
		return
	}
	c := b.chats[sender]
	if c == nil || c.who != who {
		c = &chat{Bot: b, member: sender, who: who}
		b.chats[sender] = c
	}
	if err := c.receive(ctx, m); err != nil {
		b.say(ctx, sender.chatID, b.hub.Workspace().Scrub(err.Error()))
	}
}

// offerPairing sends an unpaired user a pairing code, and nothing about the workspace.
func (b *Bot) offerPairing(ctx context.Context, sender member) {
	code, err := b.people.NewPairingCode(sender.userID)
	if err != nil {
		b.report(err)
		return
	}
	b.say(ctx, sender.chatID, fmt.Sprintf("Your pairing code is %s. The owner can let you in with:\n\nmentask principals pair %[1]s NAME", code))
}
