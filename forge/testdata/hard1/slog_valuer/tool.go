// Logs LogValuers, marshalers and errors with both handlers.
package slog_valuer

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"time"
)

type Input struct{ N int }

type Secret string

func (Secret) LogValue() slog.Value { return slog.StringValue("***") }

type User struct {
	Name string
	Pw   Secret
}

func (u *User) LogValue() slog.Value {
	return slog.GroupValue(slog.String("n", u.Name), slog.Any("pw", u.Pw))
}

type Lv int

func (l Lv) Level() slog.Level { return slog.Level(l) }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	var b bytes.Buffer
	o := &slog.HandlerOptions{Level: Lv(-4)}
	for _, h := range []slog.Handler{slog.NewTextHandler(&b, o), slog.NewJSONHandler(&b, o)} {
		r := slog.NewRecord(time.Time{}, 0, "m", 0)
		r.Add("ptr", &User{"a", "x"}, "val", User{"b", "y"}, "lv", Lv(2), Secret("k"))
		p(h.Enabled(ctx, slog.LevelDebug), h.Handle(ctx, r))
	}
	p(b.String(), slog.AnyValue(Lv(1)).Kind(), slog.AnyValue(Secret("")).Kind())
	return out, nil
}
