package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/app"
)

func (e *env) controlsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "controls", Short: "List every guard, cap and hook, and how often each has fired", Args: cobra.NoArgs,
		Long: "List every guard, cap, rule and hook in force, with its reason and its off switch.\n" +
			"FIRED counts the times in this workspace that it refused, asked or cut something\nshort; for a hook, the times that it ran.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return e.withSession(nil, func(session *app.Session) error {
				all, err := session.Controls(cmd.Context())
				if err != nil {
					return err
				}
				return printList(e, all, "NAME KIND FIRED REASON OFF", func(c app.Control) []string {
					if c.Value != "" {
						c.Name += " = " + c.Value
					}
					return []string{c.Name, c.Kind, strconv.Itoa(c.Fired), c.Reason, c.Off}
				})
			})
		},
	}
}
