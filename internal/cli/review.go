package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/ui/headless"
)

func (e *env) reviewCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "review [REF]",
		Short:   "Have a read-only agent review the uncommitted change, or all since REF",
		Example: "  mentask review\n  mentask review main --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 { // "mentask review the parser" is a prompt
				return e.interactive(cmd, append([]string{"review"}, args...))
			}
			showProgress := func(opts *app.Options) { opts.Session.Emit = headless.NewText(io.Discard, e.stderr).Emit }
			return e.withSession(showProgress, func(session *app.Session) error {
				findings, err := session.ReviewChange(cmd.Context(), strings.Join(args, ""))
				switch {
				case errors.Is(err, app.ErrNoChange):
					fmt.Fprintln(e.stderr, "There is no change to review.")
				case err != nil:
					return err
				case len(findings) == 0:
					fmt.Fprintln(e.stderr, "The review found nothing.")
				}
				return e.printReview(findings)
			})
		},
	}
}

func (e *env) printReview(findings []app.Finding) error {
	if e.json {
		return e.printJSON(append([]app.Finding{}, findings...))
	}
	for _, f := range findings {
		if _, err := fmt.Fprintln(e.stdout, strings.ReplaceAll(termtext.Clean(f.String()), "\n", "\n    ")); err != nil {
			return err
		}
	}
	return nil
}
