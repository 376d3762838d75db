package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/trust"
)

func (e *env) trustCommand() *cobra.Command {
	var yes, list bool
	cmd := &cobra.Command{
		Use: "trust [DIR]", Short: "Show what a folder would enable, and approve it", Args: cobra.MaximumNArgs(1),
		Long: "Show what a folder would enable, and approve it. Plugins, hooks, servers, allow\n" +
			"rules, the mode and the model are approved by content: when one changes it is\n" +
			"held back, and this command shows the difference.",
		ValidArgsFunction: onlyFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			if list {
				return e.listTrusted()
			}
			if err := onlyByUser(cmd, args); err != nil {
				return err
			}
			e.useFolderArg(args)
			return e.withSession(forTrustReview, func(session *app.Session) error { return e.reviewTrust(cmd.Context(), session, yes) })
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "approve without asking")
	cmd.Flags().BoolVar(&list, "list", false, "list the trusted folders")
	cmd.MarkFlagsMutuallyExclusive("yes", "list")
	return cmd
}

func onlyFolders(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// useFolderArg makes the DIR argument, if there is one, the workspace.
func (e *env) useFolderArg(args []string) {
	if len(args) == 1 && strings.HasPrefix(args[0], "/") {
		e.dir = args[0]
	} else if len(args) == 1 {
		e.dir += "/" + args[0]
	}
}

// forTrustReview opens a session for showing what a folder would enable. It
// ignores --trust, stores nothing, and drops the notices that the review repeats.
func forTrustReview(opts *app.Options) {
	opts.Trust, opts.NoSave = false, true
	withoutNotices("trust")(opts)
}

func (e *env) reviewTrust(ctx context.Context, session *app.Session, yes bool) (err error) {
	r := session.Review()
	if r.Err != nil {
		return r.Err
	}
	out := e.textOutput()
	if e.json {
		if err := e.printJSON(r); err != nil {
			return err
		}
	} else {
		fmt.Fprint(out, r)
	}
	if r.Trusted && len(r.Pending) == 0 && !yes {
		return nil
	}
	if paths.Within(session.Dirs().Workspace, session.Dirs().Home) {
		fmt.Fprintln(out, "\nThis covers your whole home folder, except for the git repositories in it.")
	}
	var declined []app.ReviewEntry
	if !yes {
		if declined, err = e.confirmTrust(ctx, r); err != nil {
			return err
		}
	}
	note, err := session.ApproveExcept(r, declined)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, strings.TrimRight("\nTrusted. To take it back: mentask untrust\n"+note, "\n"))
	return nil
}

// confirmTrust returns the entries that the user leaves out, or an error if they approve nothing.
func (e *env) confirmTrust(ctx context.Context, r app.Review) (declined []app.ReviewEntry, err error) {
	refusal := errors.New("nothing was approved")
	if !isTerminal(e.stdin) {
		refusal = errors.New("nothing was approved; pass --yes to approve without being asked")
	}
	question := "\nApprove? [y/N] "
	if len(r.Separate()) > 0 {
		question = "\nAnswer e to read and approve each by itself." + question
	}
	line, err := e.askLine(ctx, question)
	if err == nil && (line == "e" || line == "each") {
		if declined, err = e.askEach(ctx, r.Separate()); err != nil || r.Trusted {
			return declined, err
		}
		line, err = e.askLine(ctx, "\nTrust the folder, with what you approved? [y/N] ")
	}
	if err != nil || isYes(line) {
		return declined, err
	}
	if !isTerminal(e.stdin) {
		fmt.Fprintln(e.stderr)
	}
	return nil, refusal
}

func (e *env) askEach(ctx context.Context, entries []app.ReviewEntry) (declined []app.ReviewEntry, err error) {
	for _, entry := range entries {
		question := "\n" + entry.Title() + "\nApprove this? [y/N, or v to view it] "
		line, err := e.askLine(ctx, question)
		for err == nil && (line == "v" || line == "view") {
			line, err = e.askLine(ctx, entry.Text()+question)
		}
		if err != nil {
			return nil, err
		}
		if !isYes(line) {
			declined = append(declined, entry)
		}
	}
	return declined, nil
}

func (e *env) listTrusted() error {
	dirs, err := e.dirs()
	if err != nil {
		return err
	}
	folders, err := trust.NewStore(dirs.TrustFile(), dirs.Workspace, false).Folders()
	if err != nil {
		return err
	}
	type listed struct {
		Path string `json:"path"`
	}
	var all []listed
	for _, folder := range folders {
		all = append(all, listed{folder})
	}
	return printList(e, all, "FOLDER", func(l listed) []string { return []string{l.Path} })
}

// untrustCommand reads no settings, so that it works in a folder whose own are
// broken, and for one that has been deleted.
func (e *env) untrustCommand() *cobra.Command {
	return &cobra.Command{
		Use: "untrust [DIR]", Short: "Withdraw a folder's trust, approvals and saved rules", Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: onlyFolders,
		// Withdrawing trust also drops the folder's deny rules and guards.
		PreRunE: onlyByUser,
		RunE: func(_ *cobra.Command, args []string) error {
			dirs, err := e.dirs()
			if err != nil {
				return err
			}
			folder := paths.Real(dirs.Workspace, strings.Join(args, ""))
			store := trust.NewStore(dirs.TrustFile(), folder, false)
			message := "%s was not trusted.\n"
			if store.Trusted() {
				message = "%s is no longer trusted.\n"
			}
			if err := store.Revoke(); err != nil {
				return err
			}
			fmt.Fprintf(e.stdout, message, termtext.Line(folder))
			return nil
		},
	}
}
