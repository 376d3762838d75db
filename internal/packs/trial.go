package packs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/builtin/project"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

const pluginKind = "plugin"

// Item is one thing that a pack adds.
type Item struct {
	// Kind is "plugin", "skill", "command", "agent", "MCP server", or any other kind that
	// "mentask trust" shows.
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Summary string `json:"summary"`

	// content is what an approval covers. It is empty if the item needs none.
	content string
	// path is the file that defines the item, where that is needed.
	path string
	// passed counts the examples that have passed.
	passed int
	// deferred is set for a plugin whose examples run only after the user's yes.
	deferred bool
}

// Trial is a pack that has passed its checks in a scratch workspace.
type Trial struct {
	*Pack
	Items []Item
	dir   string
}

// Try loads a pack in a scratch workspace with nothing approved, and checks every item.
// It runs a plugin's examples only if the sandbox confines the plugin to computing and
// to reading that workspace. The Trial must be closed.
func Try(ctx context.Context, p *Pack) (*Trial, error) {
	dir, err := os.MkdirTemp("", "mentask-pack-")
	if err != nil {
		return nil, err
	}
	t := &Trial{Pack: p, dir: paths.Real("/", dir)}
	if err := t.check(ctx); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close deletes the scratch workspace.
func (t *Trial) Close() { os.RemoveAll(t.dir) }

func (t *Trial) check(ctx context.Context) error {
	dirs := paths.Under(t.dir)
	// With a .git of its own, nothing is loaded from the folders above.
	if err := os.MkdirAll(filepath.Join(dirs.Workspace, ".git"), 0o700); err != nil {
		return err
	}
	if err := (Scope{Dirs: dirs}).write(t.Pack); err != nil {
		return err
	}
	a, err := app.Open(app.Options{Dirs: dirs, Trust: true, NoSave: true})
	if err != nil {
		return err
	}
	defer a.Close()
	loaded, err := t.listItems(a)
	if err != nil {
		return err
	}
	for _, name := range itemPaths(t.files) {
		if definesItem(name) && !loaded[name] {
			return fmt.Errorf("%s would not be loaded: it is empty, lacks its tool.go or SKILL.md, or its name clashes with another's", name)
		}
	}
	for i := range t.Items {
		if item := &t.Items[i]; item.Kind == pluginKind {
			if err := item.check(ctx, a); err != nil {
				return err
			}
		}
	}
	return nil
}

// definesItem reports whether an [itemPath] should load as an item. Other files, such as
// tests and hidden files, are only copied.
func definesItem(name string) bool {
	switch top, ext := strings.Split(name, "/")[0], strings.ToLower(path.Ext(name)); {
	case strings.Contains(name, "/.") || strings.HasSuffix(name, "_test.go"):
		return false
	case top == "commands" || top == "agents":
		return ext == ".md"
	default:
		return ext == "" || ext == ".go"
	}
}

// listItems fills Items from what the loaders find, and returns the [itemPath] of each
// loaded file.
func (t *Trial) listItems(a *app.Session) (loaded map[string]bool, err error) {
	if faults := a.Project().Faults(); len(faults) > 0 {
		return nil, errors.New(strings.ReplaceAll(strings.Join(faults, "\n"), ".mentask/", ""))
	}
	loaded = map[string]bool{}
	markLoaded := func(file string) { loaded[itemPath(strings.TrimPrefix(file, a.Dirs().Project()+"/"))] = true }
	for _, p := range a.Forge().List() {
		if p.Status == "broken" {
			return nil, fmt.Errorf("the plugin %s fails its checks: %s", p.Name, p.Reason)
		}
		confined := !slices.ContainsFunc(p.Allow, func(word string) bool { return word != "read" }) && a.SandboxStatus().Complete
		t.Items = append(t.Items, Item{Kind: pluginKind, Name: p.Name, path: p.Path, deferred: !confined})
		markLoaded(p.Path)
	}
	for _, d := range definitions(a) {
		item := Item{Kind: string(d.Kind), Name: d.Name, Summary: fmt.Sprintf("%s: %.120s", d.Name, d.Description)}
		if d.Kind != project.Agent && !d.ModelOnly && project.Reserved(d.Name) {
			return nil, fmt.Errorf("its %s %s clashes with the terminal's own /%[2]s", d.Kind, d.Name)
		}
		if !slices.ContainsFunc(t.Items, item.clashesWith) {
			t.Items = append(t.Items, item)
			markLoaded(d.Path())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.servers)) {
		t.Items = append(t.Items, Item{Kind: config.ServerKind, Name: name})
	}
	for _, e := range a.Review().Pending {
		i := slices.IndexFunc(t.Items, func(item Item) bool { return item.Kind == e.Kind && item.Name == e.Name })
		if i < 0 {
			i, t.Items = len(t.Items), append(t.Items, Item{Kind: e.Kind, Name: e.Name})
		}
		t.Items[i].Summary, t.Items[i].content = e.Summary, e.Content
	}
	return loaded, nil
}

func definitions(a *app.Session) []project.Definition {
	p := a.Project()
	return slices.Concat(p.Definitions(project.Skill), p.Definitions(project.Command), p.Agents())
}

// clashesWith reports whether one item would hide the other. Skills and commands
// share the names after a "/".
func (i Item) clashesWith(other Item) bool {
	return strings.EqualFold(i.Name, other.Name) && (i.Kind == other.Kind || isSlashCommand(i.Kind) && isSlashCommand(other.Kind))
}

func isSlashCommand(kind string) bool {
	return kind == string(project.Skill) || kind == string(project.Command)
}

func (i *Item) check(ctx context.Context, a *app.Session) error {
	if out := a.Forge().Check(ctx, i.path); out.Stage != "" {
		return fmt.Errorf("the plugin %s fails its checks: %s", i.Name, out.Message)
	}
	if i.deferred {
		return nil
	}
	return i.runExamples(ctx, a.Forge())
}

func (i *Item) runExamples(ctx context.Context, f *forge.Forge) error {
	for n, out := range f.Test(ctx, i.path, forge.RunOptions{}) {
		if out.Stage != "" {
			return fmt.Errorf("example %d of the plugin %s fails: %s", n+1, i.Name, out.Message)
		}
		i.passed++
	}
	return nil
}

// RunDeferred runs the examples that [Try] skipped, once the user has said yes. They run
// in the user's own forge, so that the user's rules apply to the tools that they call.
func (t *Trial) RunDeferred(ctx context.Context, f *forge.Forge) error {
	for i := range t.Items {
		if item := &t.Items[i]; item.deferred {
			if err := item.runExamples(ctx, f); err != nil {
				return err
			}
		}
	}
	return nil
}
