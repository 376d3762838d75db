package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/packs"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/termtext"
)

// packFlags are those of the commands that change packs.
type packFlags struct {
	global, yes bool
	settings    []string
}

func (e *env) packsCommand() *cobra.Command {
	var f packFlags
	change := func(cmd *cobra.Command, run func(context.Context, *app.Session, packFlags, []string) error) *cobra.Command {
		cmd.PreRunE = onlyByUser
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			adjust := func(o *app.Options) { forTrustReview(o); withoutNotices("plugin")(o) }
			return e.withSession(adjust, func(session *app.Session) error { return run(cmd.Context(), session, f, args) })
		}
		cmd.Flags().BoolVar(&f.global, "global", false, "use your own folder, which serves every workspace")
		cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
		return cmd
	}
	add := change(&cobra.Command{
		Use: "add SOURCE", Short: "Check a pack, show what it holds, and install it", Args: cobra.ExactArgs(1),
		Long: "Check a pack, show what it holds, and install it. SOURCE is a path, a git URL with\n" +
			"an optional @REF, or the name of a bundled add-on. SOURCE#NAME takes one pack\nof a catalogue.",
		Example: "  mentask packs add browser\n  mentask packs add https://example.com/team/tools.git@v1",
	}, e.addPack)
	update := change(&cobra.Command{
		Use: "update [NAME [SOURCE]]", Short: "Show what has changed in a pack, or in all, and ask again", Args: cobra.MaximumNArgs(2),
	}, e.updatePacks)
	for _, cmd := range []*cobra.Command{add, update} {
		cmd.Flags().StringArrayVar(&f.settings, "set", nil, "one of the pack's settings, as `NAME=VALUE`")
	}
	return group("packs", "Install other people's plugins, skills, commands, agents and servers",
		add,
		&cobra.Command{Use: "list", Short: "List the installed packs", Args: cobra.NoArgs, RunE: e.listPacks},
		update,
		change(&cobra.Command{Use: "remove NAME", Short: "Remove a pack and all that it added", Args: cobra.ExactArgs(1)}, e.removePack),
		&cobra.Command{Use: "index DIR", Short: "Check the packs under a folder, and write their catalogue", Args: cobra.ExactArgs(1), RunE: e.indexPacks},
	)
}

// installedPack is a pack as listings and reports give it.
type installedPack struct {
	Name        string `json:"name"`
	Source      string `json:"source"`
	Commit      string `json:"commit"`
	Scope       string `json:"scope"`
	Description string `json:"description"`

	scope  packs.Scope
	record packs.Record
}

// installedPacks lists the workspace's packs, then the global ones.
func installedPacks(dirs paths.Dirs, onlyGlobal bool) (all []installedPack, err error) {
	for _, scope := range []packs.Scope{{Dirs: dirs}, {Dirs: dirs, Global: true}} {
		if onlyGlobal && !scope.Global {
			continue
		}
		records, fault := scope.List()
		for _, r := range records {
			all = append(all, installedPack{r.Name, r.Source, r.Commit, scope.String(), r.Description, scope, r})
		}
		err = errors.Join(err, fault)
	}
	return all, err
}

func findPack(dirs paths.Dirs, onlyGlobal bool, name string) (installedPack, error) {
	all, err := installedPacks(dirs, onlyGlobal)
	if i := slices.IndexFunc(all, func(p installedPack) bool { return p.Name == name }); i >= 0 {
		return all[i], nil
	}
	return installedPack{}, errors.Join(fmt.Errorf(`there is no pack called %q; "mentask packs list" shows them`, name), err)
}

func (e *env) listPacks(*cobra.Command, []string) error {
	dirs, err := e.dirs()
	if err != nil {
		return err
	}
	all, err := installedPacks(dirs, false)
	if len(all) == 0 && !e.json {
		fmt.Fprintf(e.stderr, "There are no packs yet. These come with mentask, for \"mentask packs add NAME\": %s.\n", strings.Join(packs.Addons(), ", "))
	}
	return errors.Join(err, printList(e, all, "NAME SCOPE SOURCE COMMIT ABOUT", func(p installedPack) []string {
		return []string{p.Name, p.Scope, p.Source, fmt.Sprintf("%.12s", cmp.Or(p.Commit, "-")), firstSentence(p.Description)}
	}))
}

func (e *env) addPack(ctx context.Context, session *app.Session, f packFlags, args []string) error {
	p, err := fetchPack(ctx, session, f, args[0], nil)
	if err != nil {
		return err
	}
	scope := packs.Scope{Dirs: session.Dirs(), Global: f.global}
	old, err := scope.Find(p.Name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case old.Source != p.Source:
		return fmt.Errorf("the name %s clashes with the pack already installed from %s; to replace that, run: mentask packs update %[1]s %[3]s", p.Name, old.Source, args[0])
	}
	return e.installPack(ctx, session, scope, old, p, f.yes)
}

func (e *env) updatePacks(ctx context.Context, session *app.Session, f packFlags, args []string) error {
	all, err := installedPacks(session.Dirs(), f.global)
	if len(args) > 0 {
		one, err := findPack(session.Dirs(), f.global, args[0])
		if err != nil {
			return err
		}
		if len(args) == 2 {
			one.Source = args[1]
		}
		return e.updatePack(ctx, session, f, one)
	}
	if len(all) == 0 && err == nil {
		fmt.Fprintln(e.stderr, "There are no packs to update.")
	}
	for _, p := range all {
		if ctx.Err() == nil {
			err = errors.Join(err, e.updatePack(ctx, session, f, p))
		}
	}
	return err
}

func (e *env) updatePack(ctx context.Context, session *app.Session, f packFlags, old installedPack) error {
	p, err := fetchPack(ctx, session, f, old.Source, old.record.Settings)
	if err != nil {
		return err
	}
	if p.Name != old.Name {
		return fmt.Errorf("the pack at %s is called %s, not %s; remove the one and add the other", old.Source, p.Name, old.Name)
	}
	return e.installPack(ctx, session, old.scope, old.record, p, f.yes)
}

// fetchPack fetches a pack with the settings that were kept, overridden by those of
// --set.
func fetchPack(ctx context.Context, session *app.Session, f packFlags, text string, kept map[string]string) (*packs.Pack, error) {
	given, err := namedValues("--set", f.settings, "=")
	if err != nil {
		return nil, err
	}
	source, err := packs.ParseSource(text, session.Dirs().Workspace)
	if err != nil {
		return nil, err
	}
	settings := map[string]string{}
	maps.Copy(settings, kept)
	maps.Copy(settings, given)
	p, err := packs.Fetch(ctx, source, settings)
	if err != nil {
		return nil, packRefused(text, err)
	}
	for name := range given {
		if _, known := p.Defaults[name]; !known {
			return nil, usageErrorf("%s has no setting %q; it has %q", p.Name, name, slices.Sorted(maps.Keys(p.Defaults)))
		}
	}
	return p, nil
}

func packRefused(name string, why error) error {
	return fmt.Errorf("the pack %s is refused, and nothing was changed: %w", name, why)
}

// installPack puts p in the place of old, which is empty for a new pack.
func (e *env) installPack(ctx context.Context, session *app.Session, scope packs.Scope, old packs.Record, p *packs.Pack, yes bool) error {
	t, err := packs.Try(ctx, p)
	if err != nil {
		return packRefused(p.Name, err)
	}
	defer t.Close()
	if scope.Installed(old, t) {
		return e.reportPack(session, p.Name, "is up to date", packs.Outcome{})
	}
	if err := scope.Clashes(session, old, t); err != nil {
		return packRefused(p.Name, err)
	}
	out, trustFolder := e.textOutput(), scope.WouldTrust(session)
	fmt.Fprint(out, t)
	if old.Name != "" {
		fmt.Fprintf(out, "\nChanges:\n%s", cmp.Or(scope.Diff(old, p), "    none in what is installed\n"))
	}
	if trustFolder {
		fmt.Fprintf(out, "\nThis also trusts %s, so the agent may forge tools there,\nfollow its instructions and skills, and run language servers on it.\n", termtext.Line(session.Dirs().Workspace))
	}
	if !yes {
		if err := e.confirmPack(ctx); err != nil {
			return err
		}
	}
	// The user may have saved a file while the question was open.
	if err := errors.Join(t.RunDeferred(ctx, session.Forge()), scope.Clashes(session, old, t)); err != nil {
		return packRefused(p.Name, err)
	}
	outcome, err := scope.Install(session, old, t, trustFolder)
	if err != nil {
		return err
	}
	fmt.Fprintln(out)
	return e.reportPack(session, p.Name, "is installed in "+session.Dirs().Show(scope.Dir()), outcome)
}

func (e *env) confirmPack(ctx context.Context) error {
	switch line, err := e.askLine(ctx, "\nInstall? [y/N] "); {
	case err != nil || isYes(line):
		return err
	case !isTerminal(e.stdin):
		fmt.Fprintln(e.stderr)
		return errors.New("nothing was installed; pass --yes to install without being asked")
	}
	return errors.New("nothing was installed")
}

func (e *env) removePack(_ context.Context, session *app.Session, f packFlags, args []string) error {
	p, err := findPack(session.Dirs(), f.global, args[0])
	if err != nil {
		return err
	}
	outcome, err := p.scope.Remove(p.record)
	if err != nil {
		return err
	}
	session.Forge().List() // takes the pack's plugins out of the forge's index
	if err := p.scope.ForgetCounts(session, p.record, packs.Record{}); err != nil {
		return fmt.Errorf("%s is removed, but its call counts are not: %w", p.Name, err)
	}
	return e.reportPack(session, p.Name, "is removed", outcome)
}

func (e *env) reportPack(session *app.Session, name, done string, outcome packs.Outcome) error {
	text := name + " " + done + "."
	if outcome.SetAside != "" {
		text += " What you had changed in it is kept in " + session.Dirs().Show(outcome.SetAside) + "."
	}
	if outcome.HeldBack {
		text += " It is held back until you run: mentask trust"
	}
	if e.json {
		return e.printJSON(struct {
			OK      bool   `json:"ok"`
			Name    string `json:"name"`
			Message string `json:"message"`
			packs.Outcome
		}{true, name, text, outcome})
	}
	_, err := fmt.Fprintln(e.stdout, termtext.Line(text))
	return err
}

func (e *env) indexPacks(cmd *cobra.Command, args []string) error {
	dirs, err := e.dirs()
	if err != nil {
		return err
	}
	all, err := packs.Index(cmd.Context(), paths.Real(dirs.Workspace, args[0]))
	if err != nil {
		return err
	}
	return printList(e, all, "NAME PATH ABOUT", func(l packs.Listing) []string { return []string{l.Name, l.Path, firstSentence(l.Description)} })
}
