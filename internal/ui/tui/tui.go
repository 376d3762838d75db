// Package tui is the interactive session: it takes what the user types, runs
// turns and slash commands, and shows the agent's events. How things look is left
// to a [screen.Screen], so the code here reads top to bottom and simply waits
// where it needs an answer.
package tui

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/walk"
	"github.com/mentask-go/mentask/internal/ui/tui/editor"
	"github.com/mentask-go/mentask/internal/ui/tui/inline"
	"github.com/mentask-go/mentask/internal/ui/tui/plain"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
)

// Options configure a session.
type Options struct {
	// Agent is completed with the session's own callbacks.
	Agent app.Options
	// Config is the settings at the start.
	Config *config.Config
	In     io.Reader
	Out    io.Writer
	// Typing is set if In is a terminal, and Watching if Out is. A terminal must be an
	// *os.File.
	Typing, Watching bool
	// Plain asks for the line mode.
	Plain bool
	// Prompt, if any, is submitted at the start.
	Prompt  string
	Version string
}

// Run runs a session until the user leaves. The reason is as in a "done" event:
// "completed", unless leaving cut a turn short or a turn of piped input failed.
func Run(ctx context.Context, opts Options) (reason string, err error) {
	s := &session{opts: opts, finished: make(chan outcome), reason: "completed"}
	if !opts.Agent.NoSave && opts.Typing {
		s.history = editor.HistoryFile(opts.Agent.Dirs.PromptHistory())
	}
	s.screen = s.newScreen(ctx)

	// The caller's context ends at SIGINT, which in line mode only stops a turn.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop)
	sigint := make(chan os.Signal, 1)
	signal.Notify(sigint, os.Interrupt)
	defer signal.Stop(sigint)
	go func() {
		for {
			select {
			case <-sigint:
				s.screen.Sigint()
			case <-ctx.Done():
				return
			}
		}
	}()
	err = s.screen.Run(ctx, s.run)
	return s.reason, err
}

func (s *session) newScreen(ctx context.Context) screen.Screen {
	o, cfg := s.opts, s.opts.Config
	notifyAfter := cmp.Or(cfg.TUI.NotifyAfter, limits.LongTurn)
	if o.Plain || cfg.TUI.Plain || !o.Typing || !o.Watching {
		if cfg.TUI.Notify == "off" {
			notifyAfter = -1
		}
		return plain.New(o.In, o.Out, notifyAfter)
	}
	return inline.New(inline.Options{
		In: o.In.(*os.File), Out: o.Out.(*os.File), Environ: cfg.Environ(), NoColor: cfg.TUI.NoColor,
		Editor: cmp.Or(cfg.Getenv("VISUAL"), cfg.Getenv("EDITOR"), "vi"),
		Theme:  cfg.TUI.Theme, Segments: cfg.TUI.Status, Notify: cfg.TUI.Notify, NotifyAfter: notifyAfter,
		Commands: s.menu,
		History:  s.history.Read,
		Files: func() []string {
			files, _ := walk.Files(ctx, o.Agent.Dirs.Workspace, limits.CompletionFiles) // some are better than none
			return files
		},
	})
}
