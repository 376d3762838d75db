// Package cli holds the commands and flags.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/internal/sys/termtext"
)

// The exit codes other than 0.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitStopped     = 3
	exitInterrupted = 130
)

// exitError ends the program with a code. err is nil if the reason has already been
// printed.
type exitError struct {
	code int
	err  error
}

func (e *exitError) Error() string { return fmt.Sprint(e.err) }
func (e *exitError) Unwrap() error { return e.err }

func usageErrorf(format string, args ...any) error {
	return &exitError{exitUsage, fmt.Errorf(format, args...)}
}

// Main runs the command line and returns the exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	defer proc.Shutdown()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second signal ends the process at once; the watchdog then ends its children.
	context.AfterFunc(ctx, stop)

	e := &env{stdin: stdin, stdout: stdout, stderr: stderr}
	root := e.rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if e.leaveWorktree != nil {
		e.leaveWorktree()
	}
	if err == nil {
		return 0
	}
	code := exitFailed
	if exit, ok := errors.AsType[*exitError](err); ok {
		code, err = exit.code, exit.err
	} else if _, ok := errors.AsType[*app.ConfigError](err); ok || !e.started {
		code = exitUsage
	} else if ctx.Err() != nil {
		code = exitInterrupted
	}
	if err != nil {
		fmt.Fprintln(stderr, "mentask:", termtext.Clean(err.Error()))
	}
	return code
}

// Root returns the command tree, for generating the manual.
func Root() *cobra.Command { return new(env).rootCommand() }

func (e *env) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mentask [PROMPT]",
		Short: "A terminal coding agent that grows its own tools",
		Long: "mentask is a terminal coding agent that grows its own tools.\n\n" +
			"With no command it opens a session in the current folder. A single word is\ntaken as a command; to use one as a prompt, put it after --.",
		Version:       version(),
		Args:          promptArgs,
		RunE:          e.interactive,
		SilenceErrors: true,
		SilenceUsage:  true,
		// Whatever fails before this is a fault of usage.
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := e.checkFlags(cmd)
			if err == nil && e.worktree != "" {
				err = e.enterWorktree(cmd)
			}
			e.started = err == nil
			return err
		},
		SuggestionsMinimumDistance: 2,
	}
	root.SetIn(e.stdin)
	root.SetOut(e.stdout)
	root.SetErr(e.stderr)
	root.SetVersionTemplate("mentask {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && strings.Contains(unknown.GetSpecifiedName()+unknown.GetSpecifiedShortnames(), " ") {
			return errors.New("a prompt that begins with a dash goes after --")
		}
		return fmt.Errorf("%w; see %q", err, cmd.CommandPath()+" --help")
	})
	e.addFlags(root)
	root.AddCommand(
		e.acpCommand(),
		e.authCommand(),
		e.classifyCommand(),
		e.controlsCommand(),
		e.demoCommand(),
		e.doctorCommand(),
		e.initCommand(),
		e.mcpCommand(),
		e.modelsCommand(),
		e.packsCommand(),
		e.pluginsCommand(),
		e.principalsCommand(),
		e.redoCommand(),
		e.reviewCommand(),
		e.routinesCommand(),
		e.runCommand(),
		e.serveCommand(),
		e.sessionsCommand(),
		e.statsCommand(),
		e.toolsCommand(),
		e.trustCommand(),
		e.undoCommand(),
		e.untrustCommand(),
	)
	return root
}

// promptArgs keeps a mistyped command from being sent to a model.
func promptArgs(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || cmd.ArgsLenAtDash() == 0 || slices.ContainsFunc([]rune(args[0]), func(r rune) bool { return r == ' ' || r == '\n' || r > 0x2e7f }) {
		return nil
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf(`unknown command %q; see "mentask --help", or put it after -- to use it as a prompt`, args[0])
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			return usageErrorf("unknown command %q; see %q", args[0], cmd.CommandPath()+" --help")
		},
	}
	cmd.AddCommand(commands...)
	return cmd
}
