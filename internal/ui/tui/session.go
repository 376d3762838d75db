package tui

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/ui/tui/editor"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/llm"
)

// session does one piece of work at a time: a turn, or a command.
type session struct {
	opts    Options
	screen  screen.Screen
	agent   *app.Session
	history editor.HistoryFile
	// skills is a cache that refresh fills, so that the menu never waits for a disk. It is
	// nil until the agent is open.
	skills atomic.Pointer[[]command]
	// steerable is set while a turn runs.
	steerable atomic.Bool

	// Only the goroutine that runs loop uses these.
	stopWork     context.CancelFunc // nil when idle
	finished     chan outcome
	sideCommands sync.WaitGroup // commands that run beside a turn
	waiting      []string       // input for after the work under way
	inputEnded   bool           // no more input will come
	reason       string         // what Run returns
}

// outcome is how a piece of work ended.
type outcome struct {
	err         error
	interrupted bool
}

// incompleteTurn is the error of a turn that did not complete, and holds the reason of
// its "done" event. The turn's events have already told the user.
type incompleteTurn string

func (c incompleteTurn) Error() string { return string(c) }

var errExit = errors.New("exit")

func (s *session) run(ctx context.Context) (err error) {
	opts := s.opts.Agent
	opts.Interactive, opts.Session.Emit = s.opts.Typing, s.emit
	opts.Session.Jobs = s.showJobs
	if s.opts.Typing {
		opts.Session.Ask, opts.Session.AskUser = s.approve, s.askUser
	}
	s.setBusy("") // so that the line mode shows its prompt only once it is ready
	s.banner()
	if s.agent, err = app.Open(opts); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.agent.Close()) }()
	if s.opts.Prompt != "" {
		s.waiting = []string{s.opts.Prompt}
	}
	ctx, cancel := context.WithCancel(ctx)
	s.start(ctx, "", s.open)
	err = s.loop(ctx)
	cancel()
	if s.stopWork != nil {
		if incomplete, ok := errors.AsType[incompleteTurn]((<-s.finished).err); ok {
			s.reason = string(incomplete)
		}
	}
	s.sideCommands.Wait()
	s.farewell()
	return err
}

func (s *session) loop(ctx context.Context) error {
	for !s.inputEnded || s.stopWork != nil {
		select {
		case <-ctx.Done():
			s.reason = "interrupted"
			return nil
		case out := <-s.finished:
			s.stopWork()
			s.stopWork = nil
			if errors.Is(out.err, errExit) {
				return nil
			}
			if s.agent.Conversation() == nil || errors.Is(out.err, screen.ErrPanic) {
				return out.err
			}
			s.afterWork(ctx, out)
		case in := <-s.screen.Inputs():
			if leave := s.receive(ctx, in); leave {
				return nil
			}
		}
	}
	return nil
}

func (s *session) receive(ctx context.Context, in screen.Input) (leave bool) {
	switch in.Kind {
	case screen.Abort:
		s.reason = "interrupted"
		return true
	case screen.Quit:
		return true
	case screen.End:
		s.inputEnded = true
	case screen.Interrupt:
		if s.stopWork != nil {
			s.stopWork()
		}
	case screen.Background:
		s.agent.ToBackground()
	case screen.NextMode:
		s.nextMode()
	default:
		s.saveToHistory(in.Text)
		return s.submit(ctx, in)
	}
	return false
}

// submit starts work on an input. If other work is running, it queues the input, steers
// the turn with it, or runs it beside the turn.
func (s *session) submit(ctx context.Context, in screen.Input) (leave bool) {
	cmd, args, isCommand := s.lookup(in.Text)
	switch {
	case s.stopWork == nil:
		s.dispatch(ctx, in.Text)
	case in.Kind == screen.Line:
		s.waiting = append(s.waiting, in.Text)
	case cmd.name == "exit":
		return true
	case cmd.duringTurn && s.steerable.Load():
		s.sideCommands.Go(func() {
			s.report(screen.CatchPanic(func() error { return cmd.run(s, ctx, args) }))
			s.refresh(ctx)
		})
	default:
		if c := s.agent.Conversation(); isCommand || !s.steerable.Load() {
			s.waiting = append(s.waiting, in.Text)
		} else if in.Kind == screen.Queue {
			c.Queue(s.withImages(ctx, in.Text))
		} else {
			c.Steer(s.withImages(ctx, in.Text))
		}
		s.screen.Update(func(st *screen.Status) { st.Waiting = append(st.Waiting, in.Text) })
	}
	return false
}

func (s *session) dispatch(ctx context.Context, text string) {
	cmd, args, isCommand := s.lookup(text)
	if !isCommand {
		s.startTurn(ctx, llm.Message{Text: text})
		return
	}
	s.start(ctx, cmd.activity, func(ctx context.Context) error {
		s.screen.Show(func(t *transcript.Transcript) { t.User(text) })
		return cmd.run(s, ctx, args)
	})
}

func (s *session) startTurn(ctx context.Context, prompt llm.Message) {
	s.steerable.Store(true)
	s.start(ctx, screen.Working, func(ctx context.Context) error {
		s.screen.Show(func(t *transcript.Transcript) { t.User(prompt.Text) })
		return s.runTurn(ctx, s.attach(ctx, prompt))
	})
}

func (s *session) start(ctx context.Context, activity string, work func(context.Context) error) {
	ctx, s.stopWork = context.WithCancel(ctx)
	s.setBusy(activity)
	go func() {
		err := screen.CatchPanic(func() error { return work(ctx) })
		s.finished <- outcome{err, ctx.Err() != nil}
	}()
}

// setBusy marks the session as busy. The activity, unless empty, is shown in the live
// area.
func (s *session) setBusy(activity string) {
	since := time.Now()
	s.screen.Update(func(st *screen.Status) { st.Busy, st.Activity, st.Since = true, activity, since })
}

// afterWork reports how a piece of work ended, and goes on with the input that waited.
// After an interrupt or a failed turn that input may no longer make sense, so it goes
// back to the editor.
func (s *session) afterWork(ctx context.Context, out outcome) {
	s.steerable.Store(false)
	s.report(out.err)
	if errors.Is(out.err, context.Canceled) {
		s.warn("Interrupted.")
	}
	s.refresh(ctx)
	queued, isQueued := s.agent.Conversation().Next()
	incomplete, failed := errors.AsType[incompleteTurn](out.err)
	if failed && !s.opts.Typing {
		s.reason = string(incomplete)
	} else if (failed || out.interrupted) && (isQueued || len(s.waiting) > 0) {
		s.screen.Draft(strings.TrimSpace(queued.Text + "\n" + strings.Join(s.waiting, "\n")))
		s.waiting, isQueued = nil, false
	}
	switch {
	case isQueued:
		s.startTurn(ctx, queued)
	case len(s.waiting) > 0:
		s.dispatch(ctx, s.waiting[0])
		s.waiting = s.waiting[1:]
	default:
		s.screen.Update(func(st *screen.Status) { st.Busy, st.Activity = false, "" })
	}
	waiting := slices.Clone(s.waiting)
	s.screen.Update(func(st *screen.Status) { st.Waiting = waiting })
}

// report shows an error, unless the user caused it or has already seen it.
func (s *session) report(err error) {
	_, shown := errors.AsType[incompleteTurn](err)
	if err != nil && !shown && !errors.Is(err, screen.ErrDismissed) && !errors.Is(err, context.Canceled) {
		text := s.agent.Scrub(err.Error())
		s.screen.Show(func(t *transcript.Transcript) { t.Error(text) })
	}
}

func (s *session) saveToHistory(prompt string) {
	if s.history == "" {
		return
	}
	if err := s.history.Append(s.agent.ID(), s.agent.Scrub(prompt)); err != nil {
		s.history = ""
		s.warn("%v", err)
	}
}
