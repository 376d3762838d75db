package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/cli/doctor"
	"github.com/mentask-go/mentask/internal/sys/termtext"
)

func (e *env) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the set-up, and list the hooks, rules and limits in force", Args: cobra.NoArgs,
		Long: "Check the settings, keys, model, sandbox, Go toolchain and MCP servers, and list\n" +
			"the hooks, rules and limits in force. It makes one request of a few tokens, and\nexits 1 if a check fails.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := e.options()
			if err != nil {
				return err
			}
			findings := doctor.Run(cmd.Context(), opts)
			if err := e.printFindings(findings); err != nil {
				return err
			}
			if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Failed }) {
				return &exitError{code: exitFailed}
			}
			return nil
		},
	}
}

func (e *env) printFindings(findings []doctor.Finding) error {
	if e.json {
		return e.printJSON(findings)
	}
	marks := map[doctor.Status]string{doctor.OK: "✓", doctor.Warning: "!", doctor.Failed: "✗", doctor.Info: " "}
	for _, f := range findings {
		if f.Origin != "" {
			f.Detail += " (" + f.Origin + ")"
		}
		fmt.Fprintf(e.stdout, "%s %-9s  %s\n", marks[f.Status], f.Check, termtext.Line(f.Detail))
		if f.Remedy != "" {
			fmt.Fprintf(e.stdout, "%13s→ %s\n", "", termtext.Line(f.Remedy))
		}
		for line := range strings.Lines(f.Snippet) {
			fmt.Fprintf(e.stdout, "%15s%s\n", "", termtext.Clean(strings.TrimSuffix(line, "\n")))
		}
	}
	return nil
}
