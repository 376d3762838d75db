package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/builtin/jsonanswer"
	"github.com/mentask-go/mentask/internal/ui/headless"
	"github.com/mentask-go/mentask/llm"
)

func (e *env) runCommand() *cobra.Command {
	var schemaFile string
	cmd := &cobra.Command{
		Use:   "run PROMPT",
		Short: "Answer one prompt with no questions",
		Long: "Answer one prompt with no questions. Piped input is appended to the prompt.\n" +
			"The answer goes to standard output and progress to standard error; with --json,\n" +
			"standard output has one event a line. What would need approval is refused.",
		Example: "  mentask run --mode auto \"fix the failing test\"\n  git diff | mentask run \"review this\"",
		RunE: func(cmd *cobra.Command, args []string) error {
			prompt, err := e.prompt(cmd.Context(), args)
			var schema *jsonanswer.Schema
			if err == nil && cmd.Flags().Changed("schema") {
				schema, err = readSchema(schemaFile)
			}
			if err != nil {
				return err
			}
			return e.runTurn(cmd.Context(), prompt, schema)
		},
	}
	cmd.Flags().StringVar(&schemaFile, "schema", "", "print only a JSON value that fits the JSON Schema in `FILE`, or fail")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if schemaFile != "" && e.opts.Session.Plan {
			return usageErrorf("give --plan or --schema, not both")
		}
		return nil
	}
	return cmd
}

// runTurn runs one turn and returns its exit code as an error. The turn's events have
// already said why it ended.
func (e *env) runTurn(ctx context.Context, prompt string, schema *jsonanswer.Schema) error {
	stdout := &checkedWriter{Writer: e.stdout}
	emit := headless.NewText(stdout, e.stderr).Emit
	if schema != nil {
		emit = headless.NewText(io.Discard, e.stderr).Emit
	}
	if e.json {
		lines := headless.NewJSON(stdout, e.stderr)
		defer lines.Close()
		emit = lines.Emit
	}
	e.opts.Session.NoRoutines = e.opts.Session.NoRoutines || schema != nil
	err := e.withSession(func(opts *app.Options) { opts.Session.Emit = emit }, func(session *app.Session) error {
		if err := session.ConnectFor(ctx, llm.Message{Text: prompt}); err != nil {
			return err
		}
		message, isCommand := session.Expand(ctx, prompt)
		if !isCommand {
			message = llm.Message{Text: prompt}
		}
		if schema != nil {
			return e.runWithSchema(ctx, session, message, schema)
		}
		done, _ := session.Run(ctx, message)
		return exitFor(done.Reason)
	})
	if err == nil && stdout.err != nil {
		return fmt.Errorf("the turn is done, but its output was lost: %w", stdout.err)
	}
	return err
}

// checkedWriter keeps its first error.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.err = cmp.Or(w.err, err)
	return n, err
}

func exitFor(reason string) error {
	switch reason {
	case "completed":
		return nil
	case "interrupted":
		return &exitError{code: exitInterrupted}
	case "error":
		return &exitError{code: exitFailed}
	default:
		return &exitError{code: exitStopped}
	}
}
