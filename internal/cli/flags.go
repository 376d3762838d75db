package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/limits"
)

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
