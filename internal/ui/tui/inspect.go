package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/llm"
)

func (s *session) stats(ctx context.Context, _ string) error {
	a := s.agent
	usage, err := a.Usage(ctx)
	if err != nil {
		return err
	}
	cost := "unknown"
	if usage.Cost != nil {
		if cost = screen.Dollars(*usage.Cost); usage.Unpriced > 0 {
			cost += ", and " + transcript.Count(usage.Unpriced, "request") + " with no known price"
		}
	}
	used, window := a.Conversation().Context()
	var parts []string
	c := a.Conversation()
	for _, part := range a.Parts(append([]llm.Message{c.System()}, c.Messages()...)) {
		parts = append(parts, fmt.Sprintf("%s %.1f kB", part.Name, float64(part.Bytes)/1000))
	}
	s.table("This conversation", [][]string{
		{"id", a.ID()},
		{"model", a.Model().ID},
		{"mode", string(a.Mode())},
		{"level", cmp.Or(a.Level(), "auto")},
		{"context", fmt.Sprintf("%s of %s tokens", tokens(int64(used)), tokens(int64(window)))},
		{"filled by", strings.Join(parts[:min(len(parts), 4)], ", ")},
		{"requests", strconv.Itoa(usage.Requests)},
		{"input", fmt.Sprintf("%s tokens, %d%% from the cache", tokens(usage.Input), 100*usage.Cached/max(usage.Input, 1))},
		{"output", tokens(usage.Output) + " tokens"},
		{"cost", cost},
	})
	return nil
}

func tokens(n int64) string {
	switch {
	case n >= 999_500:
		return fmt.Sprintf("%.3gM", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprintf("%.3gk", float64(n)/1e3)
	}
	return strconv.FormatInt(n, 10)
}

func (s *session) artifacts(ctx context.Context, number string) error {
	listed := make(chan []*transcript.Call, 1)
	s.screen.Show(func(t *transcript.Transcript) { listed <- slices.Clone(t.Artifacts()) })
	var calls []*transcript.Call
	select {
	case calls = <-listed:
	case <-ctx.Done():
		return ctx.Err()
	}
	if len(calls) == 0 {
		return errors.New("no tool has been called yet")
	}
	slices.Reverse(calls)
	i := slices.IndexFunc(calls, func(c *transcript.Call) bool { return strconv.Itoa(c.Number) == number })
	if number == "" {
		menu := screen.Menu{Title: "Expand a tool call"}
		for _, c := range calls {
			menu.Items = append(menu.Items, screen.Item{Name: c.Title(), About: fmt.Sprint("call ", c.Number)})
		}
		var err error
		if i, err = s.screen.Choose(ctx, menu); err != nil {
			return err
		}
	} else if i < 0 {
		return fmt.Errorf("there is no call %s; /artifacts lists those that are kept", number)
	}
	s.screen.Show(func(t *transcript.Transcript) { t.Expand(calls[i]) })
	return nil
}
