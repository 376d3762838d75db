package cli

import (
	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/ui/acp"
)

func (e *env) acpCommand() *cobra.Command {
	var login bool
	command := &cobra.Command{
		Use: "acp", Short: "Be the agent of an editor", Args: cobra.NoArgs,
		Long: "Be the agent of an editor that speaks the Agent Client Protocol, on standard input\n" +
			"and output. The editor names each conversation's workspace; flags apply to all.",
		RunE: func(cmd *cobra.Command, args []string) error {
			if login {
				if err := onlyByUser(cmd, args); err != nil {
					return err
				}
				return e.askAndLogin(cmd.Context())
			}
			opts, err := e.options()
			if err != nil {
				return err
			}
			return acp.Serve(cmd.Context(), opts, e.stdin, e.stdout)
		},
	}
	command.Flags().BoolVar(&login, "login", false, "ask for a provider and its key, store it, and exit")
	return command
}
