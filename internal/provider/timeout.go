package provider

import (
	"context"
	"time"

	"github.com/mentask-go/mentask/internal/provider/wire"
)

// streamTimer cancels an attempt whose first token is late, or that falls silent. Its
// methods are called from the goroutine that reads the stream.
type streamTimer struct {
	firstToken, idle time.Duration

	ctx       context.Context
	cancel    context.CancelFunc
	timer     *time.Timer
	lastToken time.Time
}

func startStreamTimer(ctx context.Context, firstToken, idle time.Duration) (context.Context, *streamTimer) {
	w := &streamTimer{firstToken: firstToken, idle: idle}
	w.ctx, w.cancel = context.WithCancel(ctx)
	w.timer = time.AfterFunc(firstToken, w.cancel)
	return w.ctx, w
}

func (w *streamTimer) pause() { w.timer.Stop() }

func (w *streamTimer) token() {
	w.lastToken = time.Now()
	w.timer.Reset(w.idle)
}

// alive restarts the idle timeout on a keep-alive. Keep-alives cannot delay it for
// ever: the next token is still due within the time allowed for the first.
func (w *streamTimer) alive() {
	if !w.lastToken.IsZero() {
		w.timer.Reset(min(w.idle, max(w.firstToken, w.idle)-time.Since(w.lastToken)))
	}
}

// fired returns the timeout that ended the attempt, if one did.
func (w *streamTimer) fired() error {
	switch {
	case w.ctx.Err() == nil:
		return nil
	case w.lastToken.IsZero():
		return wire.Retryable("no first token within %v; raise first_token_timeout if the model is just slow", w.firstToken)
	}
	return wire.Retryable("the reply fell silent for %v; raise idle_timeout if the model is just slow", w.idle)
}

func (w *streamTimer) stop() {
	w.timer.Stop()
	w.cancel()
}
