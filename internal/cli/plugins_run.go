package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/sys/termtext"
)

// pluginReport is an outcome as scripts read it.
type pluginReport struct {
	Plugin  string          `json:"plugin,omitempty"`
	Example int             `json:"example,omitempty"`
	OK      bool            `json:"ok"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *pluginError    `json:"error,omitempty"`
	Output  *string         `json:"output,omitempty"`
	Engine  string          `json:"engine,omitempty"`
	Note    string          `json:"note,omitempty"`
	Changes string          `json:"changes,omitempty"`
	Diff    string          `json:"diff,omitempty"`
}

type pluginError struct {
	Stage   string `json:"stage"`
	Message string `json:"message"`
}

func reportOf(o forge.Outcome) pluginReport {
	r := pluginReport{OK: o.Stage == "", Result: o.Result, Engine: o.Engine, Changes: o.Changes, Diff: o.Diff}
	if r.OK {
		r.Note = o.Message
	} else {
		r.Error = &pluginError{o.Stage, o.Message}
	}
	if o.Result != nil || o.Output != "" {
		r.Output = &o.Output
	}
	return r
}

// pluginExit turns reports that have been printed into the exit code.
func pluginExit(ctx context.Context, reports ...pluginReport) error {
	switch i := slices.IndexFunc(reports, func(r pluginReport) bool { return !r.OK }); {
	case i < 0:
		return nil
	case ctx.Err() != nil:
		return &exitError{code: exitInterrupted}
	case reports[i].Error.Stage == "limit":
		return &exitError{code: exitStopped}
	}
	return &exitError{code: exitFailed}
}

// withRunFlags adds the flags and checks of a command that runs plugin code without
// asking for approval.
func withRunFlags(cmd *cobra.Command, opts *forge.RunOptions) *cobra.Command {
	engines := []string{"auto", "yaegi", "native"}
	cmd.Flags().StringVar(&opts.Engine, "engine", "auto", "`ENGINE` is auto, yaegi or native")
	cmd.Flags().DurationVar(&opts.Timeout, "timeout", 0, "stop a call after this long (default: the plugin's own limit, plugins.timeout, or 60s)")
	_ = cmd.RegisterFlagCompletionFunc("engine", cobra.FixedCompletions(engines, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case !slices.Contains(engines, opts.Engine):
			return usageErrorf("there is no engine %q; use auto, yaegi or native", opts.Engine)
		case opts.Timeout <= 0 && cmd.Flags().Changed("timeout"):
			return usageErrorf("--timeout must be above zero, such as 30s")
		}
		return onlyByUser(cmd, args)
	}
	return cmd
}

// pluginTarget resolves a plugin's name or path. A path that does not exist in the
// workspace is taken from the current folder, which differs under -C.
func pluginTarget(session *app.Session, target string) string {
	if _, err := os.Stat(filepath.Join(session.Dirs().Workspace, target)); err == nil || !strings.ContainsAny(target, "./") {
		return target
	}
	if abs, err := filepath.Abs(target); err == nil {
		return abs
	}
	return target
}

func (e *env) pluginRunCommand() *cobra.Command {
	var opts forge.RunOptions
	var input string
	live := &liveOutput{to: e.stderr}
	run := func(ctx context.Context, session *app.Session, args []string) error {
		var outcome forge.Outcome
		var err error
		if opts.Input, err = e.jsonInput(input); err != nil {
			outcome = forge.Outcome{Stage: "input", Message: err.Error()}
		} else {
			outcome = session.RunPlugin(ctx, pluginTarget(session, args[0]), opts)
		}
		if err := e.printOutcome(outcome, live); err != nil {
			return err
		}
		return pluginExit(ctx, reportOf(outcome))
	}
	cmd := &cobra.Command{
		Use: "run NAME|PATH", Short: "Run a plugin, or any file in the plugin format", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			live.paused = e.json
			return e.withSession(live.follow, func(session *app.Session) error { return run(cmd.Context(), session, args) })
		},
	}
	cmd.Example = `  mentask plugins run count_lines --input '{"path": "README.md"}'`
	cmd.Flags().StringVar(&input, "input", "", "the arguments: `JSON`, @FILE, or - for standard input")
	return withRunFlags(cmd, &opts)
}

// printOutcome keeps standard output for the result: a string as it is, and
// anything else as JSON.
func (e *env) printOutcome(o forge.Outcome, live *liveOutput) error {
	if e.json {
		return e.printJSON(reportOf(o))
	}
	live.finish(o.Output)
	if o.Changes != "" {
		fmt.Fprintln(e.stderr, termtext.Clean(o.Diff+o.Changes))
	}
	if o.Stage != "" {
		if o.Result != nil {
			o.Message += "\nSo far it had: " + string(o.Result)
		}
		_, err := fmt.Fprintf(e.stderr, "mentask: %s: %s\n", o.Stage, termtext.Clean(o.Message))
		return err
	}
	var text *string
	if json.Unmarshal(o.Result, &text) != nil || text == nil {
		return e.printJSON(o.Result)
	}
	if isTerminal(e.stdout) {
		*text = termtext.Clean(*text)
	}
	_, err := fmt.Fprintln(e.stdout, strings.TrimSuffix(*text, "\n"))
	return err
}
