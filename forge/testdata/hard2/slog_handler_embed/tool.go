// Wraps a slog handler by embedding, with generic attributes.
package slog_handler_embed

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"time"
)

type Input struct{ N int }

type Cap struct {
	slog.Handler
	p func(...any)
}

func (c Cap) WithAttrs(a []slog.Attr) slog.Handler { c.p("with", a); return c }
func (c Cap) Handle(_ context.Context, r slog.Record) error {
	for a := range r.Attrs {
		c.p(r.Level, a.Key, a.Value.Kind(), a.Value.Resolve())
	}
	return nil
}

type Lazy[T any] func() T

func (l Lazy[T]) LogValue() slog.Value { return slog.AnyValue(l()) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	l := slog.New(Cap{slog.NewTextHandler(io.Discard, nil), p}).With("k", in)
	r := slog.NewRecord(time.Time{}, slog.LevelWarn, "m", 0)
	r.Add("a", Lazy[Lazy[int]](func() Lazy[int] { return func() int { return 4 } }), "e", io.EOF)
	l.Handler().Handle(ctx, r)
	_, ok := l.Handler().(Cap)
	p(ok, l.Enabled(ctx, slog.LevelDebug))
	return out, nil
}
