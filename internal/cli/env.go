package cli

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/trust"
)

// env is what every command shares: the streams and the global flags.
type env struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// answers buffers stdin for askLine. All questions share it, since it reads ahead.
	answers *bufio.Reader
	// started is set once the command line has been accepted.
	started bool
	// leaveWorktree is set while the process holds a worktree.
	leaveWorktree func()

	opts               app.Options
	dir, worktree      string
	json, debug, plain bool
}

// dirs resolves the workspace and mentask's own folders.
func (e *env) dirs() (paths.Dirs, error) {
	dirs, err := paths.Resolve(e.dir)
	if err != nil {
		return dirs, &exitError{exitUsage, err}
	}
	return dirs, nil
}

// config loads only the settings, for a command that needs no session.
func (e *env) config() (*config.Config, error) {
	dirs, err := e.dirs()
	if err != nil {
		return nil, err
	}
	cfg, err := config.Load(config.Options{Dirs: dirs, Flags: e.opts.Flags, Trust: trust.NewStore(dirs.TrustFile(), dirs.Workspace, e.opts.Trust)})
	if err != nil {
		return nil, &exitError{exitUsage, err}
	}
	return cfg, nil
}

// options returns the options that the flags give. Notices go to standard error.
func (e *env) options() (opts app.Options, err error) {
	opts = e.opts
	opts.Version = version()
	if e.debug {
		opts.Debug = e.stderr
	}
	opts.Session.Emit = func(ev event.Event) {
		if ev.Type == event.Notice {
			fmt.Fprintf(e.stderr, "%s: %s\n", ev.Kind, termtext.Clean(ev.Text))
		}
		if ev.Type == event.File {
			fmt.Fprintf(e.stderr, "file: %s\n", termtext.Line(ev.Path))
		}
	}
	opts.Dirs, err = e.dirs()
	return opts, err
}

// withSession opens a session that has no model yet, runs f and closes it. adjust,
// which may be nil, changes the options first.
func (e *env) withSession(adjust func(*app.Options), f func(*app.Session) error) error {
	opts, err := e.options()
	if err != nil {
		return err
	}
	if adjust != nil {
		adjust(&opts)
	}
	session, err := app.Open(opts)
	if err != nil {
		return err
	}
	err = f(session)
	if closeErr := session.Close(); err == nil {
		return closeErr
	}
	return err
}

// withoutNotices drops the events of some kinds, for a command whose own output
// says the same.
func withoutNotices(kinds ...string) func(*app.Options) {
	return func(opts *app.Options) {
		emit := opts.Session.Emit
		opts.Session.Emit = func(ev event.Event) {
			if !slices.Contains(kinds, ev.Kind) {
				emit(ev)
			}
		}
	}
}

// onlyByUser fails in a process that an agent started. It guards the commands that
// count as the user's approval.
func onlyByUser(cmd *cobra.Command, _ []string) error {
	if config.InsideAgent() {
		return fmt.Errorf("%q stands for the user's own approval, so it does not work in a process that an agent started; ask the user to run it", cmd.CommandPath())
	}
	return nil
}
