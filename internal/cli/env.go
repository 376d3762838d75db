package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/trust"
)

// env is what every command shares: the streams and the global flags.
type env struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// started is set once the command line has been accepted.
	started bool
	// leaveWorktree is set while the process holds a worktree.
	leaveWorktree func()

	opts               app.Options
	dir, worktree      string
	json, debug, plain bool
}

func (e *env) addFlags(root *cobra.Command) {
	f, o := root.PersistentFlags(), &e.opts
	f.StringVar(&o.Flags.Model, "model", "", "the model, as `PROVIDER:NAME`")
	f.StringVar(&o.Flags.BaseURL, "base-url", "", "the `URL` of the provider's API")
	f.BoolVar(&o.Flags.Local, "local", false, "use a model server on this machine, and no cloud service")
	f.StringVar(&o.Flags.Mode, "mode", "", "what runs unasked: `MODE` is readonly, manual, auto or full")
	f.StringVar(&o.Session.Level, "level", "", "fix the `LEVEL` of guidance, L0 to L3")
	f.BoolVar(&o.Session.Plan, "plan", false, "study the task and write a plan; change nothing until it is accepted")
	f.BoolVarP(&o.Session.Continue, "continue", "c", false, "go on with this workspace's latest conversation")
	f.StringVar(&o.Session.Resume, "resume", "", "go on with the conversation `ID`")
	f.BoolVar(&o.NoSave, "no-save", false, "store nothing of the conversation")
	f.BoolVar(&o.Session.NoRoutines, "no-routines", false, "ask the model even where a routine would answer")
	f.BoolVar(&o.Trust, "trust", false, "treat the folder as trusted for this run; approves no content")
	f.IntVar(&o.Flags.MaxSteps, "max-steps", 0, fmt.Sprintf("stop a turn after `N` requests (default %d)", limits.Steps))
	f.Float64Var(&o.Flags.MaxCost, "max-cost", 0, "stop once this many `USD` are spent")
	f.IntVar(&o.Flags.ContextWindow, "context-window", 0, "the model's context size in `TOKENS`")
	f.BoolVar(&e.json, "json", false, "print JSON")
	f.BoolVar(&e.debug, "debug", false, "log requests to standard error, with secrets scrubbed")
	f.StringVar(&o.Capture, "capture", "", "save the body of each request in `DIR`, with secrets scrubbed")
	f.StringVarP(&e.dir, "directory", "C", ".", "use `DIR` as the workspace")
	f.StringVar(&e.worktree, "worktree", "", "work in the git worktree `NAME`, beside the repository; make it if need be")
	root.Flags().BoolVar(&e.plain, "plain", false, "print plain lines, for a screen reader or a dumb terminal")
	// These fail only for a flag that does not exist.
	_ = root.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions([]string{"readonly", "manual", "auto", "full"}, cobra.ShellCompDirectiveNoFileComp))
	_ = root.RegisterFlagCompletionFunc("level", cobra.FixedCompletions([]string{"L0", "L1", "L2", "L3"}, cobra.ShellCompDirectiveNoFileComp))
	_ = root.MarkPersistentFlagDirname("directory")
}

func (e *env) checkFlags(cmd *cobra.Command) error {
	// A script's unset variable must not quietly mean no limit, the default mode or
	// a new conversation.
	for _, name := range []string{"max-steps", "max-cost", "context-window", "mode", "resume", "capture", "directory", "worktree"} {
		switch f := cmd.Root().PersistentFlags().Lookup(name); {
		case !f.Changed:
		case f.Value.String() == "":
			return fmt.Errorf("--%s is empty; give a value, or leave it out", name)
		case f.Value.Type() != "string" && f.Value.String() == "0":
			return fmt.Errorf("--%s takes a number above zero; leave it out for the default", name)
		}
	}
	if e.opts.Session.Continue && e.opts.Session.Resume != "" {
		return errors.New("give --continue or --resume, not both")
	}
	return nil
}

// dirs resolves the workspace and mentask's own folders.
func (e *env) dirs() (paths.Dirs, error) {
	dirs, err := paths.Resolve(e.dir)
	if err != nil {
		return dirs, &exitError{exitUsage, err}
	}
	return dirs, nil
}

// config loads the settings alone, for a command that needs no agent.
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

// options are those that the flags give. Notices go to standard error.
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

// withAgent runs f on an agent that has no model yet. Adjust may be nil.
func (e *env) withAgent(adjust func(*app.Options), f func(*app.Session) error) error {
	opts, err := e.options()
	if err != nil {
		return err
	}
	if adjust != nil {
		adjust(&opts)
	}
	a, err := app.Open(opts)
	if err != nil {
		return err
	}
	err = f(a)
	if closeErr := a.Close(); err == nil {
		return closeErr
	}
	return err
}

// onlyByUser refuses a command that stands for the user's own yes when an agent runs it.
func onlyByUser(cmd *cobra.Command, _ []string) error {
	if config.InsideAgent() {
		return fmt.Errorf("%q stands for the user's own approval, so it does not work in a process that an agent started; ask the user to run it", cmd.CommandPath())
	}
	return nil
}

// jsonInput reads the value of an --input flag: JSON, @FILE, or - for standard input.
func (e *env) jsonInput(value string) (input json.RawMessage, err error) {
	name, data := "--input", []byte(value)
	switch {
	case value == "":
		return json.RawMessage("{}"), nil
	case value == "-":
		data, err = e.readStdin()
	case value[0] == '@':
		name = value[1:]
		data, err = textfile.ReadBytes(name)
	}
	if err == nil {
		err = textfile.DecodeJSON(name, data, &input)
	}
	return input, err
}

func (e *env) readStdin() ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(e.stdin, limits.PipedBytes+1))
	if len(data) > limits.PipedBytes {
		return nil, usageErrorf("the piped input is over %d MB; save it as a file and name that instead", limits.PipedBytes>>20)
	}
	return data, err
}

// askLine returns the user's answer in lower case. The end of the input is an empty one.
func (e *env) askLine(ctx context.Context, question string) (string, error) {
	fmt.Fprint(e.stderr, question)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(e.stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return "", &exitError{code: exitInterrupted}
	case line := <-answer:
		return line, nil
	}
}

func (e *env) printJSON(v any) error {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return err
	}
	_, err := io.WriteString(e.stdout, termtext.JSON(text.String()))
	return err
}

// printList prints items as a JSON array with --json, and else as a table whose
// header's columns are separated by spaces.
func printList[T any](e *env, items []T, header string, row func(T) []string) error {
	if e.json {
		return e.printJSON(append([]T{}, items...))
	}
	if len(items) == 0 {
		return nil
	}
	w := tabwriter.NewWriter(e.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, strings.ReplaceAll(header, " ", "\t"))
	for _, item := range items {
		cells := row(item)
		for i, cell := range cells {
			cells[i] = termtext.Line(cell)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	return w.Flush()
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
