package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/sys/termtext"
)

func (e *env) routinesCommand() *cobra.Command {
	inSession := func(f func(*cobra.Command, *app.Session, []string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			return e.withSession(nil, func(session *app.Session) error { return f(cmd, session, args) })
		}
	}
	return group("routines", "See and accept the prompts that a plugin answers with no model",
		&cobra.Command{Use: "list", Short: "List the proposed and accepted routines", Args: cobra.NoArgs, RunE: inSession(e.listRoutines)},
		&cobra.Command{
			Use: "accept NAME", Short: "Accept the routines of the plugin NAME", Args: cobra.ExactArgs(1),
			PreRunE: onlyByUser, RunE: inSession(e.acceptRoutines),
		},
		&cobra.Command{Use: "remove NAME", Short: "Remove the routines of the plugin NAME", Args: cobra.ExactArgs(1), RunE: inSession(e.removeRoutines)},
	)
}

func (e *env) listRoutines(cmd *cobra.Command, session *app.Session, _ []string) error {
	list := session.Routines(cmd.Context())
	if len(list) == 0 && !e.json {
		fmt.Fprintln(e.stdout, "There are no routines. One is proposed when a plugin has answered two prompts that differ only in their values.")
	}
	return printList(e, list, "NAME STATUS RUNS TEMPLATE", func(r app.Routine) []string {
		return []string{r.Name, r.Status, strconv.Itoa(r.Runs), r.Template}
	})
}

func (e *env) acceptRoutines(cmd *cobra.Command, session *app.Session, args []string) error {
	accepted, err := session.AcceptRoutines(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	if e.json {
		return e.printJSON(accepted)
	}
	for _, r := range accepted {
		fmt.Fprintf(e.stdout, "%s\n  now runs %s %s, with no model.\n", termtext.Line(r.Template), termtext.Line(args[0]), termtext.Line(string(r.Input)))
	}
	fmt.Fprintln(e.stdout, "Commit routines.json with the plugin to share that.")
	return nil
}

func (e *env) removeRoutines(cmd *cobra.Command, session *app.Session, args []string) error {
	err := session.RemoveRoutines(cmd.Context(), args[0])
	if err == nil && !e.json {
		fmt.Fprintf(e.stdout, "The routines of %s are removed.\n", termtext.Line(args[0]))
	}
	return err
}
