package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/termtext"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

type pluginFunc func(ctx context.Context, session *app.Session, args []string) error

func (e *env) pluginsCommand() *cobra.Command {
	var global bool
	create := e.pluginCommand("new NAME", "Write a small working plugin to start from", cobra.ExactArgs(1), func(_ context.Context, session *app.Session, args []string) error {
		return e.createPlugin(session, args[0], global)
	})
	create.Flags().BoolVar(&global, "global", false, "put it in your own folder, for every workspace")
	rollback := e.pluginCommand("rollback NAME [VERSION]", "Put an earlier version back", cobra.RangeArgs(1, 2), e.rollbackPlugin)
	rollback.PreRunE = onlyByUser

	return group("plugins", "Manage forged tools, with no model involved",
		e.pluginCommand("list", "List the plugins and how they stand", cobra.NoArgs, e.listPlugins),
		e.pluginCommand("show NAME", "Show a plugin, its source and its examples", cobra.ExactArgs(1), e.showPlugin),
		create,
		e.pluginCommand("check [NAME|PATH]...", "Check plugins without running them; all by default", cobra.ArbitraryArgs, e.checkPlugins),
		e.pluginTestCommand(),
		e.pluginRunCommand(),
		e.pluginCommand("history NAME", "List the kept versions of a plugin", cobra.ExactArgs(1), e.pluginHistory),
		rollback,
		e.pluginChange("disable", "Switch a plugin off, and keep its files", "is disabled", func(f *forge.Forge, name string) error { return f.Enable(name, false) }),
		e.pluginChange("enable", "Switch a plugin on again", "is enabled", func(f *forge.Forge, name string) error { return f.Enable(name, true) }),
		e.pluginChange("promote", "Move a plugin to your own folder, for every workspace", "is global now", (*forge.Forge).Promote),
		e.pluginChange("remove", "Delete a plugin; rollback brings it back", "is removed", (*forge.Forge).Remove),
	)
}

func (e *env) pluginCommand(use, short string, args cobra.PositionalArgs, run pluginFunc) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
		return e.withSession(withoutNotices("plugin", "trust"), func(session *app.Session) error { return run(cmd.Context(), session, args) })
	}}
}

func (e *env) pluginChange(verb, short, done string, change func(*forge.Forge, string) error) *cobra.Command {
	cmd := e.pluginCommand(verb+" NAME", short, cobra.ExactArgs(1), func(_ context.Context, session *app.Session, args []string) error {
		if err := change(session.Forge(), args[0]); err != nil {
			return err
		}
		return e.reportPlugin(session, args[0], done)
	})
	cmd.PreRunE = onlyByUser
	return cmd
}

// reportPlugin says what was done, and what still keeps the plugin from running.
func (e *env) reportPlugin(session *app.Session, name, done string) error {
	text := name + " " + done
	p, ok := findPlugin(session.Forge().List(), name)
	if ok && p.Status != "loaded" && p.Status != "disabled" {
		text += ", but is not loaded: " + p.Reason
	}
	if e.json {
		report := struct {
			OK      bool   `json:"ok"`
			Name    string `json:"name"`
			Message string `json:"message"`
			*forge.Info
		}{OK: true, Name: name, Message: text}
		if ok {
			report.Info = &p
		}
		return e.printJSON(report)
	}
	_, err := fmt.Fprintln(e.stdout, termtext.Clean(text))
	return err
}

// findPlugin returns the plugin with a name. Of several, it prefers the loaded one,
// which a call would reach.
func findPlugin(list []forge.Info, name string) (forge.Info, bool) {
	list = slices.DeleteFunc(list, func(p forge.Info) bool { return p.Name != name })
	if len(list) == 0 {
		return forge.Info{}, false
	}
	return list[max(0, slices.IndexFunc(list, func(p forge.Info) bool { return p.Status == "loaded" }))], true
}

// countedPlugin is a plugin with the record of its use in this workspace.
type countedPlugin struct {
	forge.Info
	Calls    int       `json:"calls"`
	Failures int       `json:"failures"`
	Millis   int64     `json:"total_ms"`
	LastUsed time.Time `json:"last_used,omitzero"`
}

func withCounts(ctx context.Context, session *app.Session, list ...forge.Info) ([]countedPlugin, error) {
	counts, err := session.Store().ToolCounts(ctx)
	used := make([]countedPlugin, len(list))
	for i, p := range list {
		n := counts[p.Name]
		used[i] = countedPlugin{p, n.Calls, n.Failures, n.Time.Milliseconds(), n.LastUsed}
	}
	return used, err
}

func (e *env) listPlugins(ctx context.Context, session *app.Session, _ []string) error {
	list, err := withCounts(ctx, session, session.Forge().List()...)
	if err != nil {
		return err
	}
	if len(list) == 0 && !e.json {
		fmt.Fprintln(e.stderr, `There are no plugins yet. Ask the agent to forge one, or start with "mentask plugins new NAME".`)
	}
	return printList(e, list, "NAME SCOPE STATUS ALLOW CALLS FAILURES ABOUT", func(p countedPlugin) []string {
		about := firstSentence(p.Description)
		if p.Reason != "" {
			about, _, _ = strings.Cut(p.Reason, "\n")
		}
		return []string{p.Name, p.Scope, p.Status, commaList(p.Allow), strconv.Itoa(p.Calls), strconv.Itoa(p.Failures), about}
	})
}

func (e *env) showPlugin(ctx context.Context, session *app.Session, args []string) error {
	info, ok := findPlugin(session.Forge().List(), args[0])
	if !ok {
		return fmt.Errorf(`there is no plugin called %q; "mentask plugins list" shows them`, args[0])
	}
	used, err := withCounts(ctx, session, info)
	if err != nil {
		return err
	}
	p := struct {
		countedPlugin
		Source   string            `json:"source"`
		Examples string            `json:"examples,omitempty"`
		Files    map[string]string `json:"files,omitempty"`
	}{countedPlugin: used[0], Files: map[string]string{}}
	// A file that cannot be read is the plugin's Reason. One that is secret is not shown.
	read := func(path string) string {
		if session.Config().Secrets().Match(paths.Real("/", path)) {
			return ""
		}
		text, _ := textfile.Read(path)
		return string(text)
	}
	if p.Source = read(p.Path); filepath.Base(p.Path) == "tool.go" {
		p.Examples = read(filepath.Join(filepath.Dir(p.Path), "examples.json"))
	}
	files, _ := session.Forge().Files(p.Name) // as above
	var filesText string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		p.Files[name] = string(files[name])
		filesText += fmt.Sprintf("\n-- %s --\n%s", name, files[name])
	}
	if e.json {
		return e.printJSON(p)
	}
	use := "never called"
	if p.Calls > 0 {
		use = fmt.Sprintf("%d calls, %d failed, %d ms in all, last on %s", p.Calls, p.Failures, p.Millis, p.LastUsed.Format(time.DateTime))
	}
	var text strings.Builder
	for _, row := range [][2]string{
		{"name", p.Name}, {"about", p.Description}, {"scope", p.Scope}, {"status", p.Status}, {"reason", p.Reason}, {"allow", commaList(p.Allow)},
		{"limit", p.Timeout}, {"hooks", strings.Join(p.Hooks, ",")}, {"schema", string(p.Schema)}, {"use", use}, {"path", session.Dirs().Show(p.Path)},
	} {
		if row[1] != "" {
			fmt.Fprintf(&text, "%-8s%s\n", row[0]+":", row[1])
		}
	}
	// Someone may be reading this to decide on trust, so nothing is hidden.
	_, err = fmt.Fprintln(e.stdout, termtext.Reveal(strings.TrimSpace(text.String()+"\n"+p.Source+"\n"+p.Examples+filesText)))
	return err
}

func (e *env) createPlugin(session *app.Session, name string, global bool) error {
	path, err := session.Forge().Create(name, global)
	if err != nil {
		return err
	}
	return e.reportPlugin(session, name, "is written to "+session.Dirs().Show(path))
}

func (e *env) pluginHistory(_ context.Context, session *app.Session, args []string) error {
	history, err := session.Forge().History(args[0])
	if err != nil {
		return err
	}
	type version struct {
		forge.Info
		Current bool `json:"current"`
	}
	list := make([]version, len(history))
	for i, p := range history {
		list[i] = version{p, p.Status != ""}
	}
	return printList(e, list, "VERSION SAVED ALLOW ABOUT", func(v version) []string {
		number := strconv.Itoa(v.Version)
		if v.Current {
			number += " (current)"
		}
		return []string{number, v.Saved.Format(time.DateTime), commaList(v.Allow), cmp.Or(firstSentence(v.Description), v.Reason)}
	})
}

func (e *env) rollbackPlugin(_ context.Context, session *app.Session, args []string) (err error) {
	version := 0
	if len(args) == 2 {
		if version, err = strconv.Atoi(strings.TrimPrefix(args[1], "v")); err != nil || version < 1 {
			return usageErrorf(`%q is not a version; "mentask plugins history %s" lists them`, args[1], args[0])
		}
	}
	if version, err = session.Forge().Rollback(args[0], version); err != nil {
		return err
	}
	return e.reportPlugin(session, args[0], fmt.Sprintf("is back at version %d", version))
}
