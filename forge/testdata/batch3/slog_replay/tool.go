// Re-emits events as structured logs with secrets masked.
package slog_replay

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
)

// Input is the tool's arguments.
type Input struct {
	// events to log
	Events []Event `json:"events"`
}

type Secret string

func (s Secret) LogValue() slog.Value { return slog.StringValue(string(s[:2]) + "***") }

type Event struct {
	Level slog.Level
	User  string
	Token Secret
}

func Run(ctx context.Context, in Input) ([]string, error) {

	var buf bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&buf, &slog.HandlerOptions{
		Level: slog.LevelInfo,
		ReplaceAttr: func(groups []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey && len(groups) == 0 {
				return slog.Attr{}
			}
			return a
		},
	})).With("svc", "auth")
	for i, e := range in.Events {
		logger.Log(ctx, e.Level, "login", "seq", i, slog.Group("who", "user", e.User, "token", e.Token))
	}
	return slices.Collect(strings.Lines(buf.String())), nil
}
