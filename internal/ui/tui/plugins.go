package tui

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/internal/ui/tui/screen"
	"github.com/mentask-go/mentask/internal/ui/tui/transcript"
	"github.com/mentask-go/mentask/llm"
)

func (s *session) forge(ctx context.Context, what string) (err error) {
	s.agent.Forge().Warm()
	if what == "" {
		if what, err = s.askRequired(ctx, screen.Field{Title: "What should the new tool do?"}); err != nil {
			return err
		}
	}
	return s.runTurn(ctx, s.attach(ctx, llm.Message{Text: "Forge a reusable tool with forge_plugin: " + what}))
}

// plugins lists the plugins, or with "ACTION NAME" acts on one. Menus ask for
// whichever of the two is missing.
func (s *session) plugins(ctx context.Context, args string) error {
	list := s.agent.Forge().List()
	action, name, _ := strings.Cut(args, " ")
	name = strings.TrimSpace(name)
	if len(list) == 0 && name == "" {
		s.note("There are no plugins yet. /forge WHAT has one written.")
		return nil
	}
	summaries := s.describePlugins(ctx, list)
	if action == "" || action == "list" {
		s.table("Plugins", rowsOf(summaries))
		s.note("/plugins NAME shows, tests, disables, rolls back, promotes or removes one.")
		return nil
	}
	find := func(name string) int {
		return slices.IndexFunc(list, func(p forge.Info) bool { return p.Name == name })
	}
	if name == "" && find(action) >= 0 {
		action, name = "", action
	}
	action, err := s.pick(ctx, name, action, "", describedItems(
		"show", "its source", "test", "run its examples", "disable", "switch it off", "enable", "switch it on",
		"history", "list its versions", "rollback", "put the version before back",
		"promote", "offer it in every workspace", "remove", "delete it; rollback brings it back"))
	if err == nil && name == "" {
		name, err = s.pick(ctx, "Which plugin?", "", "", summaries)
	}
	if err != nil {
		return err
	}
	if action != "show" {
		return s.changePlugin(ctx, action, name)
	}
	if find(name) < 0 {
		return fmt.Errorf("there is no plugin called %q; /plugins lists them", name)
	}
	return s.showPlugin(list[find(name)])
}

func (s *session) describePlugins(ctx context.Context, list []forge.Info) []screen.Item {
	counts, _ := s.agent.Store().ToolCounts(ctx) // the list is of use without them
	savings, _ := s.agent.Store().Savings(ctx)
	var summaries []screen.Item
	for _, p := range list {
		about, _, _ := strings.Cut(cmp.Or(p.Reason, p.Description), "\n")
		facts := []string{p.Status, cmp.Or(strings.Join(p.Allow, ", "), "computes only"), transcript.Count(counts[p.Name].Calls, "call")}
		if i := slices.IndexFunc(savings, func(v store.Saving) bool { return v.Plugin == p.Name }); i >= 0 {
			facts = append(facts, savingFacts(savings[i])...)
		}
		if p.Scope == "global" {
			facts = append(facts, p.Scope)
		}
		summaries = append(summaries, screen.Item{Name: p.Name, About: strings.Join(append(facts, about), " · ")})
	}
	return summaries
}

func (s *session) showPlugin(p forge.Info) error {
	if s.agent.Config().Secrets().Match(paths.Real("/", p.Path)) {
		return fmt.Errorf("%s leads to a secret file, so it is not shown", s.agent.Dirs().Show(p.Path))
	}
	source, err := textfile.Read(p.Path)
	if err != nil {
		return err
	}
	s.screen.Show(func(t *transcript.Transcript) { t.Source("go", string(source)) })
	files, _ := s.agent.Forge().Files(p.Name) // p.Reason reports a file that cannot be read
	for _, name := range slices.Sorted(maps.Keys(files)) {
		s.screen.Show(func(t *transcript.Transcript) { t.Source("", fmt.Sprintf("-- %s --\n%s", name, files[name])) })
	}
	s.note("%s", s.agent.Dirs().Show(p.Path))
	return nil
}

func (s *session) changePlugin(ctx context.Context, action, name string) (err error) {
	f, done := s.agent.Forge(), action+"d"
	switch action {
	case "test":
		return s.testPlugin(ctx, name)
	case "history":
		return s.pluginHistory(name)
	case "enable", "disable":
		err = f.Enable(name, action == "enable")
	case "promote":
		err = f.Promote(name)
	case "remove":
		err = f.Remove(name)
	case "rollback":
		var version int
		version, err = f.Rollback(name, 0)
		done = fmt.Sprint("back at version ", version)
	}
	if err == nil {
		s.note("%s is %s.", name, done)
	}
	return err
}

func (s *session) testPlugin(ctx context.Context, name string) error {
	s.setBusy("Testing")
	outcomes := s.agent.Forge().Test(ctx, name, forge.RunOptions{})
	for _, o := range outcomes {
		if o.Stage != "" {
			return fmt.Errorf("%s: %s", name, o.Message)
		}
	}
	s.note("%s passed %s.", name, transcript.Count(len(outcomes), "example"))
	return nil
}

func (s *session) pluginHistory(name string) error {
	versions, err := s.agent.Forge().History(name)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, v := range versions {
		rows = append(rows, []string{fmt.Sprint(v.Version), age(v.Saved), v.Status, v.Description})
	}
	s.table("Versions of "+name, rows)
	return nil
}
