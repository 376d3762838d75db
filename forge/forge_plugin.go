package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge/internal/engine"
	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

const forgeSchema = `{"type":"object","properties":{"name":{"type":"string"},"source":{"type":"string"},` +
	`"examples":{"type":"array","items":{"type":"object","additionalProperties":true}},` +
	`"files":{"type":"object","additionalProperties":{"type":"string"}},"replace_examples":{"type":"boolean"}},"required":["name","source","examples"]}`

type forgeInput struct {
	Name            string            `json:"name"`
	Source          string            `json:"source"`
	Examples        json.RawMessage   `json:"examples"`
	Files           map[string]string `json:"files"`
	ReplaceExamples bool              `json:"replace_examples"`
}

func (f *Forge) forgeTool() tools.Tool {
	return tools.Tool{
		Name: "forge_plugin", Description: strings.TrimSpace(forgeDescription), Schema: json.RawMessage(forgeSchema),
		Title: "Forge", Subject: []string{"name"}, Kind: "forge",
		Access: func(_ context.Context, call *tools.Call) (trust.Access, error) {
			stages := newStopwatch(call)
			d, err := f.newDraft(call.Arguments, func(stage string) {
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
			res, err := f.saveWithRetries(ctx, call)
			if err != nil {
				return res, f.rejection(call, "Nothing was saved.", err)
			}
			return res, nil
		},
	}
}

// saveWithRetries tests and saves a plugin that the gate has allowed. It starts again
// if another agent saves the same plugin first.
func (f *Forge) saveWithRetries(ctx context.Context, call *tools.Call) (res tools.Result, err error) {
	for range limits.PluginSaveTries {
		if res, err = f.testAndSave(ctx, call); !errors.Is(err, errSavedMeanwhile) {
			break
		}
	}
	return res, err
}

func (f *Forge) testAndSave(ctx context.Context, call *tools.Call) (tools.Result, error) {
	stages := newStopwatch(call)
	d, err := f.newDraft(call.Arguments, nil)
	if err != nil {
		return tools.Result{}, err
	}
	if !f.stillAllowed(d, call.Access) {
		return tools.Result{}, fmt.Errorf("the files of %s changed while this call waited; send it again", d.Name)
	}
	readOnly := *call
	readOnly.ReadOnly = true
	results, err := f.runner.RunExamples(ctx, d.Version, d.Cases, engine.Call{Session: call.Session, Invoke: invoker(call.Invoke), InvokeReadOnly: invoker(readOnly.Invoke), Print: printer(call)})
	if err == nil {
		err = f.exampleFailures(d, results)
	}
	if err != nil {
		return tools.Result{}, err
	}
	similar, err := f.checkDuplicates(ctx, d, call)
	if err != nil {
		return tools.Result{}, err
	}
	stages.lap("examples", fmt.Sprintf("%d passed", len(results)))

	if err := f.editAndReload(d.Name, func() error { return f.install(f.local, d.Name, d.Text, true, &d.old) }); err != nil {
		return tools.Result{}, err
	}
	if s := f.find(d.Name); s == nil || s.status != statusLoaded || s.Digest != d.ID {
		return tools.Result{Content: fmt.Sprintf("%s was saved but is not loaded: something changed it or the folder's trust meanwhile. `mentask plugins show %[1]s` says what.", d.Name), IsError: true}, nil
	}
	f.authors.Store(d.Name, call.Session)
	f.runner.CompileInBackground(d.Version)
	stages.lap("loaded", results[0].Engine)
	call.Emit(notice("plugin", "forged %s in %s", d.Name, f.opts.Dirs.Show(f.local.Path(d.Name, false))))
	return tools.Result{Content: d.report(similar), Diff: f.diff(d)}, nil
}

// exampleFailures returns an error that lists the first failed examples, or nil.
func (f *Forge) exampleFailures(d *draft, results []engine.ExampleResult) error {
	const maxListed = 3
	var lines []string
	inherited, topic := false, fault.Topic("")
	for i, t := range results {
		if t.Mismatch == nil || len(lines) == maxListed {
			continue
		}
		if fault.StageOf(t.Mismatch) == fault.Unsupported {
			return quoteSource(t.Mismatch, d.Code)
		}
		which := fmt.Sprintf("example %d", i+1-d.inherited)
		if i < d.inherited {
			which, inherited = fmt.Sprintf("earlier example %d", i+1), true
		}
		line := fmt.Sprintf("%s failed, with input %s: %s", which, example.Excerpt(d.Cases[i].Arguments()), explainError(d.Version, t.Mismatch))
		// A wrong answer needs no explanation. The guide helps where the call itself failed.
		if t.CallErr != nil && !d.Cases[i].WantsError() {
			topic = fault.Examples
		}
		topic = cmp.Or(fault.TopicOf(t.Mismatch), topic)
		if t.Output != "" {
			line += fmt.Sprintf("\nIt printed: %.2000s", t.Output)
		}
		if hidden := f.describeHidden(t.Result); hidden != "" {
			line += "\n" + hidden
		}
		lines = append(lines, line)
	}
	if inherited {
		lines = append(lines, "An update must still pass the earlier examples. If the behaviour is meant to change, set replace_examples.")
	}
	if len(lines) == 0 {
		return nil
	}
	return fault.New(fault.Run, "%s", strings.Join(lines, "\n")).About(topic)
}

func (d *draft) report(similar []string) string {
	verb := "Forged"
	if d.old.Source != nil {
		verb = "Updated"
	}
	text := fmt.Sprintf("%s %s; examples passed: %d.", verb, d.Name, len(d.Cases))
	if !slices.ContainsFunc(d.Cases, func(e example.Example) bool { return e.ChecksResult() }) {
		text += ` No example checks a result ("want" or "want_files"), so it is known to run, but not to be right.`
	}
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
