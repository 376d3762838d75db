package cli

import (
	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/cli/demo"
	"github.com/mentask-go/mentask/internal/ui/headless"
)

func (e *env) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo", Short: "Watch a job being solved, kept and then done for free, with no key", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if e.json {
				return demo.Run(cmd.Context(), e.stderr, headless.NewJSON(e.stdout, e.stderr).Emit)
			}
			return demo.Run(cmd.Context(), e.stdout, headless.NewText(e.stdout, e.stdout).Emit)
		},
	}
}
