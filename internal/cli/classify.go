package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/classifier"
)

func (e *env) classifyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "classify PROMPT", Short: "Print a prompt's level, L0 to L3, asking no model",
		RunE: func(cmd *cobra.Command, args []string) error {
			prompt, err := e.prompt(cmd.Context(), args)
			if err != nil {
				return err
			}
			verdict := classifier.Classify(prompt, "")
			if e.json {
				return e.printJSON(verdict)
			}
			_, err = fmt.Fprintln(e.stdout, verdict.Level)
			return err
		},
	}
}
