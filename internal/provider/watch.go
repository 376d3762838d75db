package provider

import (
	"context"
	"time"

	"github.com/mentask-go/mentask/internal/provider/wire"
)

// watch cancels an attempt whose first token is late, or that falls silent.
// Its methods are called from the goroutine that reads the stream.
type watch struct {
	firstToken, idle time.Duration

	ctx       context.Context
	cancel    context.CancelFunc
	timer     *time.Timer
	lastToken time.Time
}

func startWatch(ctx context.Context, firstToken, idle time.Duration) (context.Context, *watch) {
	w := &watch{firstToken: firstToken, idle: idle}
	w.ctx, w.cancel = context.WithCancel(ctx)
	w.timer = time.AfterFunc(firstToken, w.cancel)
	return w.ctx, w
}

func (w *watch) pause() { w.timer.Stop() }

func (w *watch) token() {
	w.lastToken = time.Now()
	w.timer.Reset(w.idle)
}

// alive lets keep-alives break a silence, but not for ever: the next token is
// due within the time allowed for the first.
func (w *watch) alive() {
	if !w.lastToken.IsZero() {
		w.timer.Reset(min(w.idle, max(w.firstToken, w.idle)-time.Since(w.lastToken)))
	}
}

// fired returns the timeout that ended the attempt, if one did.
func (w *watch) fired() error {
	switch {
	case w.ctx.Err() == nil:
		return nil
	case w.lastToken.IsZero():
		return wire.Retry("no first token within %v; raise first_token_timeout if the model is just slow", w.firstToken)
	}
	return wire.Retry("the reply fell silent for %v; raise idle_timeout if the model is just slow", w.idle)
}

func (w *watch) stop() {
	w.timer.Stop()
	w.cancel()
}
