package tui

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/provider"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
)

func (s *session) banner() {
	if !s.opts.Typing {
		return
	}
	dirs := s.opts.Agent.Dirs
	where := dirs.Workspace
	dirs.Workspace = dirs.Config // or the workspace would be shown as "."
	about := termtext.Line(s.opts.Version + " · " + dirs.Show(where))
	s.screen.Show(func(t *transcript.Transcript) {
		t.Print(theme.Hang("", "", t.Theme.Title.Render("mentask")+" "+t.Theme.Dim.Render(about), t.Width)...)
	})
}

// open is a session's first piece of work. It asks about trust before it connects the
// model, since the folder's settings may choose the model.
func (s *session) open(ctx context.Context) error {
	if s.opts.Typing {
		s.report(s.offerTrust(ctx))
	}
	err := s.agent.Connect(ctx)
	if errors.Is(err, provider.ErrNoModel) && s.opts.Typing {
		s.note("No model is set up yet.")
		if s.firstRun(ctx) {
			err = s.agent.Connect(ctx)
		}
	}
	if err != nil {
		return err
	}
	for _, name := range s.opts.Config.TUI.Status {
		if known := screen.Segments(); !slices.Contains(known, name) {
			s.warn("tui.status: there is no segment %q; there are %s.", name, strings.Join(known, ", "))
		}
	}
	s.replay()
	// Spare workers cost memory, so start them only if there are plugins to run.
	if s.opts.Typing && len(s.agent.Forge().List()) > 0 {
		s.agent.Forge().Warm()
	}
	return nil
}

// firstRun repeats the set-up until it works or the user gives up.
func (s *session) firstRun(ctx context.Context) bool {
	for {
		err := s.auth(ctx, "")
		if err == nil || errors.Is(err, screen.ErrDismissed) || ctx.Err() != nil {
			return err == nil
		}
		s.report(err)
	}
}

func (s *session) farewell() {
	if c := s.agent.Conversation(); c != nil && len(c.Messages()) > 0 && !s.opts.Agent.NoSave && s.opts.Typing {
		s.note("To go on: mentask --resume %s", c.ID())
	}
}
