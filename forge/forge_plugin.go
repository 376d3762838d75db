package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/engine"
	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

const forgeSchema = `{"type":"object","properties":{"name":{"type":"string"},"source":{"type":"string"},` +
	`"examples":{"type":"array","items":{"type":"object","additionalProperties":true}},` +
	`"replace_examples":{"type":"boolean","description":"an update drops the earlier examples"}},"required":["name","source","examples"]}`

type forgeInput struct {
	Name            string          `json:"name"`
	Source          string          `json:"source"`
	Examples        json.RawMessage `json:"examples"`
	ReplaceExamples bool            `json:"replace_examples"`
}

// draft is a plugin that has passed its checks and is not saved yet.
type draft struct {
	*plugin.Version
	// old is what it replaces. Its Source is nil for a new plugin.
	old plugin.Text
	// inherited is how many of the examples, from the first, came from old.
	inherited int
}

func (f *Forge) forgeTool() tools.Tool {
	return tools.Tool{
		Name: "forge_plugin", Description: strings.TrimSpace(forgeDescription), Schema: json.RawMessage(forgeSchema),
		Title: "Forge", Subject: []string{"name"}, Kind: "forge",
		Access: func(_ context.Context, call *tools.Call) (trust.Access, error) {
			stages := newStopwatch(call)
			d, err := f.draft(call.Arguments, func(stage string) {
				if stage != "capabilities" {
					stages.lap(stage, "")
				}
			})
			if err != nil {
				return trust.Access{}, f.rejection(call, "Nothing was saved.", err)
			}
			stages.lap("capabilities", cmp.Or(strings.Join(d.Allow, " "), "compute only"))
			return f.draftAccess(d), nil
		},
		Run: func(ctx context.Context, call *tools.Call) (tools.Result, error) {
			res, err := f.forge(ctx, call)
			if err != nil {
				return res, f.rejection(call, "Nothing was saved.", err)
			}
			return res, nil
		},
	}
}

func (f *Forge) draft(args json.RawMessage, passed func(stage string)) (*draft, error) {
	var in forgeInput
	if err := json.Unmarshal(args, &in); err != nil {
		return nil, err
	}
	if err := f.checkName(in.Name); err != nil {
		return nil, err
	}
	given, err := example.Parse(in.Examples)
	if err != nil {
		return nil, err
	}
	d := &draft{}
	if d.old, err = f.local.Current(in.Name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var earlier []example.Example
	if !in.ReplaceExamples {
		if earlier, err = example.Parse(d.old.Examples); err != nil {
			return nil, fmt.Errorf("the earlier examples cannot be read (%w); set replace_examples to drop them", err)
		}
	}
	d.inherited = len(earlier)
	cases := slices.Concat(earlier, slices.DeleteFunc(given, func(e example.Example) bool { return slices.ContainsFunc(earlier, e.Same) }))

	source := unfenced(in.Source)
	if d.Version, err = f.load(plugin.Text{File: plugin.SourceFile, Source: source, Examples: example.Format(cases)}, passed); err != nil {
		return nil, quoteSource(err, source)
	}
	switch {
	case d.Name != in.Name:
		return nil, fault.New(fault.Check, "%s: the package is called %s, but the name is %s; write: package %[3]s", d.File, d.Name, in.Name)
	case d.Description == "":
		return nil, fault.New(fault.Check, "%s:1:1: there is no package comment; directly above the package clause, say in a comment what the tool does", d.File)
	case len(cases) == 0:
		return nil, fault.New(fault.Check, `there are no examples; give one at least, such as [{"input": {…}, "want": …}]`)
	}
	return d, nil
}

func (f *Forge) checkName(name string) error {
	if err := check.ValidName(name); err != nil {
		return fault.New(fault.Check, "%v", err)
	}
	if tool, ok := f.opts.Registry.Lookup(name); ok && tool.Layer != tools.Forged {
		return fault.New(fault.Check, "%s is a %s tool, which no plugin can replace; choose another name", name, tool.Layer)
	}
	if s := f.find(name); s != nil && !s.global && s.status == disabled {
		return fault.New(fault.Trust, "the user has disabled %s, and `mentask plugins enable %[1]s` is theirs to run", name)
	}
	return checkReserved(name)
}

func (f *Forge) draftAccess(d *draft) trust.Access {
	access := f.access(d.Version)
	access.NeedsTrust, access.Diff = true, f.diff(d)
	access.Writes = []string{f.local.Path(d.Name, false), f.local.ExamplesPath(d.Name)}
	if d.old.Source != nil && d.old.File != plugin.SourceFile {
		access.Writes = append(access.Writes, f.local.Path(d.Name, true))
	}
	// The approval is looked at, not the files, which the agent can change first.
	approved := f.opts.Trust.Approvals(trustKind)[d.Name]
	switch {
	case len(d.Hooks) > 0:
		access.Confirm = fmt.Sprintf("adds a hook (%s), which takes part in all that the agent does from now on", strings.ToLower(strings.Join(d.Hooks, ", ")))
	case f.approvedHooks(d.Name, approved) != nil:
		access.Confirm = fmt.Sprintf("takes away the hooks of %s", d.Name)
	}
	return access
}

func (f *Forge) diff(d *draft) string {
	var diff strings.Builder
	for _, file := range []struct {
		path     string
		old, now []byte
	}{{f.local.Path(d.Name, false), d.old.Source, d.Source}, {f.local.ExamplesPath(d.Name), d.old.Examples, d.Examples}} {
		path := f.opts.Dirs.Show(file.path)
		diff.WriteString(udiff.Unified("a/"+path, "b/"+path, string(file.old), string(file.now)))
	}
	return diff.String()
}

// forge does what is left once the gate has agreed: examples, save, register.
func (f *Forge) forge(ctx context.Context, call *tools.Call) (tools.Result, error) {
	stages := newStopwatch(call)
	d, err := f.draft(call.Arguments, nil)
	if err != nil {
		return tools.Result{}, err
	}
	if f.diff(d) != call.Access.Diff {
		return tools.Result{}, fmt.Errorf("the files of %s changed while this call waited; send it again", d.Name)
	}
	trials, err := f.runner.Try(ctx, d.Version, d.Cases, engine.Call{Invoke: invoker(call.Invoke)})
	if err == nil {
		err = d.failures(trials)
	}
	if err != nil {
		return tools.Result{}, err
	}
	similar, err := f.rivals(ctx, d, call)
	if err != nil {
		return tools.Result{}, err
	}
	stages.lap("examples", fmt.Sprintf("%d passed", len(trials)))

	if err := f.change(d.Name, func() error { return f.install(f.local, d.Name, d.Text, true) }); err != nil {
		return tools.Result{}, err
	}
	if s := f.find(d.Name); s == nil || s.status != loaded || s.Digest != d.ID {
		return tools.Result{Content: fmt.Sprintf("%s was saved but is not loaded: something changed it or the folder's trust meanwhile. `mentask plugins show %[1]s` says what.", d.Name), IsError: true}, nil
	}
	f.authors.Store(d.Name, call.Session)
	f.runner.Promote(d.Version)
	stages.lap("loaded", trials[0].Engine)
	call.Emit(notice("plugin", "forged %s in %s", d.Name, f.opts.Dirs.Show(f.local.Path(d.Name, false))))
	return tools.Result{Content: d.report(similar), Diff: call.Access.Diff}, nil
}

// failures lists the examples that failed, for the author to mend.
func (d *draft) failures(trials []engine.Trial) error {
	const most = 3
	var lines []string
	inherited := false
	for i, t := range trials {
		if t.Verdict == nil || len(lines) == most {
			continue
		}
		if fault.StageOf(t.Verdict) == fault.Unsupported {
			return quoteSource(t.Verdict, d.Code)
		}
		which := fmt.Sprintf("example %d", i+1-d.inherited)
		if i < d.inherited {
			which, inherited = fmt.Sprintf("earlier example %d", i+1), true
		}
		line := fmt.Sprintf("%s failed, with input %s: %s", which, example.Excerpt(d.Cases[i].Arguments()), quote(d.Version, t.Verdict))
		if t.Output != "" {
			line += fmt.Sprintf("\nIt printed: %.2000s", t.Output)
		}
		lines = append(lines, line)
	}
	if inherited {
		lines = append(lines, "An update must still pass the earlier examples. If the behaviour is meant to change, set replace_examples.")
	}
	if len(lines) == 0 {
		return nil
	}
	return errors.New(strings.Join(lines, "\n"))
}

func (d *draft) report(similar []string) string {
	verb := "Forged"
	if d.old.Source != nil {
		verb = "Updated"
	}
	text := fmt.Sprintf("%s %s; examples passed: %d.", verb, d.Name, len(d.Cases))
	if len(d.Hooks) > 0 {
		text += fmt.Sprintf(" Its hooks (%s) are in force.", strings.Join(d.Hooks, ", "))
	}
	if d.IsTool() {
		text += fmt.Sprintf(` Call it with call_tool: {"name":%q,"arguments":{…}}. Its schema: %s`, d.Name, d.Schema)
	}
	if len(similar) > 0 {
		text += fmt.Sprintf("\nSimilar tools that exist already: %s.", strings.Join(similar, ", "))
	}
	return text
}

// stopwatch reports each stage as it ends, with the time that it took.
type stopwatch struct {
	call  *tools.Call
	start time.Time
}

func newStopwatch(call *tools.Call) *stopwatch { return &stopwatch{call, time.Now()} }

func (w *stopwatch) lap(stage, text string) {
	took := time.Since(w.start)
	w.call.Emit(event.Event{Type: event.Progress, ID: w.call.ID, Kind: "stage", Name: stage, Text: text, Millis: float64(took.Microseconds()) / 1000})
	w.start = time.Now()
}
