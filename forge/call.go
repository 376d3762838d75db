package forge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge/internal/engine"
	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// caller says who makes a call, where that is not the model. It travels in the context.
type caller struct {
	// plugin is set inside host.Call, where a program reads the result.
	plugin bool
	// user is set by [Forge.Run].
	user *userRun
}

type callerKey struct{}

// refusedKey leads to an *atomic.Bool, which is set when a host.Call is refused
// at any depth below the model's call.
type refusedKey struct{}

func callerOf(ctx context.Context) caller {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c
}

// tool binds a tool to one version, so that what the gate judged is what runs.
func (f *Forge) tool(s *slot) tools.Tool {
	description := s.Spec.Description
	if description == "" {
		description = "A plugin with no description."
	}
	return tools.Tool{
		Name: s.Name, Description: description, Schema: json.RawMessage(s.Spec.Schema),
		Layer: tools.Forged, Parallel: s.Spec.Allow.ReadOnly(),
		Access: func(context.Context, *tools.Call) (trust.Access, error) {
			v, err := f.version(s)
			if err != nil {
				return trust.Access{}, err
			}
			access := f.access(v)
			access.Digest = v.ID
			return access, f.allowed(s, v)
		},
		Run: func(ctx context.Context, call *tools.Call) (tools.Result, error) { return f.callPlugin(ctx, call, s) },
	}
}

func (f *Forge) access(v *plugin.Version) trust.Access {
	access := trust.Access{Capabilities: v.Allow, Source: string(v.Code) + v.FilesContent()}
	if why := f.unconfined(v.Allow); why != nil {
		access.Risky = fmt.Sprintf("runs plugin code that the kernel will not hold to its capabilities (%v)", why)
	}
	return access
}

func (f *Forge) callPlugin(ctx context.Context, call *tools.Call, s *slot) (tools.Result, error) {
	v, err := f.version(s)
	if err != nil {
		return tools.Result{}, err
	}
	// A short process never gets to build after a call, so a slow call builds meanwhile.
	if user := callerOf(ctx).user; user == nil || user.Engine != engine.Yaegi && user.Engine != engine.Native {
		defer time.AfterFunc(limits.PluginSlowCall, func() { f.runner.Promote(v) }).Stop()
	}
	refused := new(atomic.Bool)
	if !callerOf(ctx).plugin {
		ctx = context.WithValue(ctx, refusedKey{}, refused)
	}
	res, err := f.execute(ctx, call, v, engine.Call{Input: call.Arguments, Host: engine.Host{StoreFile: f.storeFile(s)}})
	switch {
	case ctx.Err() != nil:
		return res, err
	case call.ByUser:
		// The process may be about to exit, which would end a build.
		f.runner.PromoteBuilt(v)
	default:
		f.runner.Promote(v)
	}
	if err != nil && fault.StageOf(err) == fault.Run && !callerOf(ctx).plugin && !refused.Load() {
		err = fmt.Errorf("%s\n%s", quote(v, err), f.offerExample(s, call.Arguments))
	}
	return res, err
}

func (f *Forge) offerExample(s *slot, input json.RawMessage) string {
	return fmt.Sprintf(`If the tool is at fault, read %s and send the mended source to forge_plugin, with this call as a new example: {"input":%s,"want":…}`,
		f.shownPath(s), example.Excerpt(input))
}

// quote adds the line of source that an error comes from, where that can be told.
func quote(v *plugin.Version, err error) string {
	message := err.Error()
	if !strings.Contains(message, v.File+":") {
		if origin := v.Origin(message); origin != "" {
			message += "\nThe text of this error stands at " + origin
		}
	}
	if strings.Contains(message, "unable to open database file") && !v.Allow.Has("write") {
		message += "\nIf the file exists, it may be in WAL mode. That takes //mentask:allow write or, if no program has it open, the name file:NAME?immutable=1."
	}
	return plugin.Quote(message, v.File, v.Code)
}

// execute calls Run, and writes its result for whoever called.
func (f *Forge) execute(ctx context.Context, call *tools.Call, v *plugin.Version, c engine.Call) (tools.Result, error) {
	who := callerOf(ctx)
	watch := f.watchChanges(ctx, v)
	c.Entry, c.Invoke, c.Print = "Run", watch.around(invoker(call.Invoke)), printer(call)
	var attached attachments
	c.Host = f.host(c.Host.StoreFile, call.Session, call.ID, &attached)
	c.Session = call.Session
	if who.user != nil {
		c.Engine, c.Timeout, c.Once = who.user.Engine, who.user.Timeout, true
	}
	res, err := f.runner.Call(ctx, v, c)
	changed := watch.finish(ctx)
	if who.user != nil {
		who.user.outcome = new(outcomeOf(res, err))
		who.user.outcome.Changes, who.user.outcome.Diff = changed.String(), changed.Diff
	}
	content := resultText(res.Value)
	if res.Output != "" && !who.plugin {
		content = strings.TrimLeft(content+"\n\nIt printed:\n"+res.Output, "\n")
	}
	hidden := f.describeHidden(res)
	if hidden != "" && call.ByUser {
		call.Emit(notice("sandbox", "%s", hidden))
	}
	note := strings.TrimSpace(hidden + "\n" + changed.String())
	return attached.addTo(tools.Result{Content: content, Diff: changed.Diff, Note: note}, !call.ByUser && !who.plugin), err
}

// describeHidden names the secret files that a call looked for in vain, if any.
func (f *Forge) describeHidden(res engine.Result) string {
	if len(res.Hidden) == 0 {
		return ""
	}
	names := make([]string, len(res.Hidden))
	for i, path := range res.Hidden {
		names[i] = strconv.Quote(f.opts.Dirs.Show(path))
	}
	return "The sandbox hides secret files, and the plugin looked at " + strings.Join(names, ", ") + "."
}

// printer streams what a plugin prints to whoever follows the call.
func printer(call *tools.Call) func(text string) {
	return func(text string) {
		call.Emit(event.Event{Type: event.Progress, ID: call.ID, Kind: "output", Text: text})
	}
}

// resultText gives a string as it is, which spares a model the escapes, and any
// other value as JSON.
func resultText(value json.RawMessage) string {
	var text string
	if len(value) == 0 || (value[0] == '"' && json.Unmarshal(value, &text) == nil) {
		return text
	}
	return example.Readable(value)
}

// invoker serves host.Call by the whole path of a tool call, gate included.
func invoker(invoke func(context.Context, string, json.RawMessage) tools.Result) engine.Invoker {
	return func(ctx context.Context, name string, args json.RawMessage) (string, error) {
		res := invoke(context.WithValue(ctx, callerKey{}, caller{plugin: true}), name, args)
		if refused, ok := ctx.Value(refusedKey{}).(*atomic.Bool); ok && res.Refused {
			refused.Store(true)
		}
		if res.IsError {
			return "", errors.New(res.Content)
		}
		return res.Content, nil
	}
}
