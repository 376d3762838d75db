package telegram

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/mentask-go/mentask/internal/limits"
)

// say sends text of any length. It sets no parse mode, so nothing in the text is read as
// markup.
func (b *Bot) say(ctx context.Context, chatID int64, text string) {
	for _, part := range split(text) {
		b.send(ctx, &bot.SendMessageParams{ChatID: chatID, Text: part})
	}
}

// split cuts text into messages that Telegram takes, at line ends where it can.
func split(text string) (parts []string) {
	for text = strings.ToValidUTF8(text, "\uFFFD"); text != ""; {
		end, units := len(text), 0
		for i, r := range text {
			if units += utf16.RuneLen(r); units > limits.TelegramMessage {
				if end = strings.LastIndexByte(text[:i], '\n') + 1; end < i/2 {
					end = i
				}
				break
			}
		}
		if strings.TrimSpace(text[:end]) != "" {
			parts = append(parts, text[:end])
		}
		text = text[end:]
	}
	return parts
}

// noPreview keeps Telegram from fetching an address that a model wrote, which could leak
// the workspace's content to a third party.
func noPreview() *models.LinkPreviewOptions { return &models.LinkPreviewOptions{IsDisabled: new(true)} }

// send returns the number of the message, or 0 if it could not be sent.
func (b *Bot) send(ctx context.Context, params *bot.SendMessageParams) (message int) {
	params.LinkPreviewOptions = noPreview()
	b.retry(ctx, func() error {
		sent, err := b.api.SendMessage(ctx, params)
		if err == nil {
			message = sent.ID
		}
		return err
	})
	return message
}

// edit replaces a message's text, and takes its buttons away.
func (b *Bot) edit(ctx context.Context, chatID int64, message int, text string) {
	b.retry(ctx, func() error {
		_, err := b.api.EditMessageText(ctx, &bot.EditMessageTextParams{ChatID: chatID, MessageID: message, Text: text, LinkPreviewOptions: noPreview()})
		return err
	})
}

func (b *Bot) upload(ctx context.Context, chatID int64, name string, data []byte) {
	b.retry(ctx, func() error {
		_, err := b.api.SendDocument(ctx, &bot.SendDocumentParams{ChatID: chatID, Document: &models.InputFileUpload{Filename: name, Data: bytes.NewReader(data)}})
		return err
	})
}

// retry repeats a request after a temporary error, and waits as long as Telegram asks.
// It reports the last error to the owner.
func (b *Bot) retry(ctx context.Context, request func() error) {
	for attempt := 1; ; attempt++ {
		err := request()
		if err == nil || attempt == limits.TelegramAttempts || ctx.Err() != nil || errors.Is(err, bot.ErrorBadRequest) || errors.Is(err, bot.ErrorForbidden) {
			b.report(err)
			return
		}
		wait := time.Duration(attempt) * limits.TelegramPause
		if limited, ok := errors.AsType[*bot.TooManyRequestsError](err); ok {
			wait = time.Duration(limited.RetryAfter) * time.Second
		}
		sleep(ctx, wait)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func (b *Bot) download(ctx context.Context, fileID string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, limits.RequestTime)
	defer cancel()
	file, err := b.api.GetFile(ctx, &bot.GetFileParams{FileID: fileID})
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, b.api.FileDownloadLink(file), nil)
	if err != nil {
		return nil, err
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the answer was %s", res.Status)
	}
	return io.ReadAll(http.MaxBytesReader(nil, res.Body, limits.TelegramFileBytes))
}
