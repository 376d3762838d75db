package cli

import (
	"bytes"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/headless"
	"github.com/mentask-go/mentask/internal/textfile"
	"github.com/mentask-go/mentask/llm"
)

func (e *env) runCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "run PROMPT",
		Short: "Answer one prompt with no questions",
		Long: "Answer one prompt with no questions. Piped input is appended to the prompt.\n" +
			"The answer goes to standard output and progress to standard error; with --json,\n" +
			"standard output has one event a line. What would need approval is refused.",
		Example: "  mentask run --mode auto \"fix the failing test\"\n  git diff | mentask run \"review this\"",
		RunE: func(cmd *cobra.Command, args []string) error {
			prompt, err := e.prompt(cmd.Context(), args)
			if err != nil {
				return err
			}
			return e.withAgent(e.headless, func(a *app.Agent) error {
				if err := a.Connect(cmd.Context()); err != nil {
					return err
				}
				return runTurn(cmd.Context(), a, prompt)
			})
		},
	}
}

func (e *env) headless(opts *app.Options) {
	if opts.Emit = headless.NewText(e.stdout, e.stderr).Emit; e.json {
		opts.Emit = headless.JSON(e.stdout)
	}
}

// runTurn turns the way a turn ended into an exit code. Its events have said why.
func runTurn(ctx context.Context, a *app.Agent, prompt string) error {
	done, _ := a.Run(ctx, llm.Message{Text: prompt})
	return exitFor(done.Reason)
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

// prompt joins the arguments and piped input.
func (e *env) prompt(ctx context.Context, args []string) (string, error) {
	prompt := strings.Join(args, " ")
	if !isTerminal(e.stdin) {
		piped, err := e.piped(ctx)
		if err != nil {
			return "", err
		}
		prompt += "\n\n" + piped
	}
	if prompt = strings.Trim(prompt, "\n"); strings.TrimSpace(prompt) == "" {
		return "", usageErrorf(`give a prompt, as in: mentask run "explain this project"`)
	}
	return prompt, nil
}

func (e *env) piped(ctx context.Context) (string, error) {
	var data []byte
	read := make(chan error, 1)
	go func() {
		var err error
		data, err = e.readStdin()
		read <- err
	}()
	select {
	case <-ctx.Done():
		return "", &exitError{code: exitInterrupted}
	case err := <-read:
		// Text in a legacy encoding is still worth sending, as far as it can be made out.
		text, _ := textfile.Decode(data)
		if err == nil && bytes.IndexByte(text, 0) >= 0 {
			err = usageErrorf("the piped input is binary; save it as a file and name that instead")
		}
		return string(text), err
	}
}
