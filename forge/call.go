package forge

import (
	"cmp"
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

// caller says who makes a call. It is passed in the context, and is zero for the model.
type caller struct {
	// plugin is set inside host.Call, where a program reads the result.
	plugin bool
	// user is set by [Forge.Run].
	user *userRun
	// refused is set when a host.Call is refused, at any depth below the outermost plugin.
	refused *atomic.Bool
}

type callerKey struct{}

func callerOf(ctx context.Context) caller {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c
}

// toolOf makes the registry's tool for s. It is bound to one version, so that the code
// which the gate approved is the code that runs.
func (f *Forge) toolOf(s *pluginState) tools.Tool {
	return tools.Tool{
		Name: s.Name, Description: cmp.Or(s.Spec.Description, "A plugin with no description."), Schema: json.RawMessage(s.Spec.Schema),
		Layer: tools.Forged, Parallel: s.Spec.Allow.ReadOnly(),
		Access: func(context.Context, *tools.Call) (trust.Access, error) {
			v, err := f.version(s)
			if err != nil {
				return trust.Access{}, err
			}
			access := f.access(v)
			access.Digest = v.ID
			return access, f.checkApproved(s, v)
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

func (f *Forge) callPlugin(ctx context.Context, call *tools.Call, s *pluginState) (tools.Result, error) {
	v, err := f.version(s)
	if err != nil {
		return tools.Result{}, err
	}
	who := callerOf(ctx)
	// The process may exit right after the call, so a slow call starts the build while it runs.
	if who.user == nil || who.user.Engine != engine.Yaegi && who.user.Engine != engine.Native {
		defer time.AfterFunc(limits.PluginSlowCall, func() { f.runner.CompileInBackground(v) }).Stop()
	}
	if !who.plugin {
		who.refused = new(atomic.Bool)
		ctx = context.WithValue(ctx, callerKey{}, who)
	}
	res, err := f.execute(ctx, call, v, f.storeFile(s), engine.Call{Input: call.Arguments})
	switch {
	case ctx.Err() != nil:
		return res, err
	case call.ByUser:
		// The process may be about to exit, which would end a build.
		f.runner.AcceptIfBuilt(v)
	default:
		f.runner.CompileInBackground(v)
	}
	if err != nil && fault.StageOf(err) == fault.Run && !who.plugin && !who.refused.Load() {
		err = fmt.Errorf("%s\n%s", explainError(v, err), f.offerExample(s, call.Arguments))
	}
	return res, err
}

func (f *Forge) offerExample(s *pluginState, input json.RawMessage) string {
	return fmt.Sprintf(`If the tool is at fault, read %s and send the mended source to forge_plugin, with this call as a new example: {"input":%s,"want":…}`,
		f.shownPath(s), example.Excerpt(input))
}

// explainError returns the text of err with the source line that it comes from, if
// that can be found, and with advice on a common SQLite failure.
func explainError(v *plugin.Version, err error) string {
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

// execute calls the plugin's Run, and formats the result for the caller.
func (f *Forge) execute(ctx context.Context, call *tools.Call, v *plugin.Version, storeFile string, c engine.Call) (tools.Result, error) {
	who := callerOf(ctx)
	watch := f.watchChanges(ctx, v)
	c.Entry, c.Invoke, c.Print = "Run", watch.wrap(invoker(call.Invoke)), printer(call)
	var attached attachments
	c.Host = f.newHost(storeFile, call.Session, call.ID, &attached)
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

// describeHidden names the secret files that a call tried to read, if any.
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

// printer emits what a plugin prints as progress events of the call.
func printer(call *tools.Call) func(text string) {
	return func(text string) {
		call.Emit(event.Event{Type: event.Progress, ID: call.ID, Kind: "output", Text: text})
	}
}

// resultText returns a JSON string unquoted, so that a model need not read its
// escapes, and any other value as JSON.
func resultText(value json.RawMessage) string {
	var text string
	if len(value) == 0 || (value[0] == '"' && json.Unmarshal(value, &text) == nil) {
		return text
	}
	return example.Readable(value)
}

// invoker serves host.Call through invoke, which is a full tool call with hooks and
// gate.
func invoker(invoke func(context.Context, string, json.RawMessage) tools.Result) engine.Invoker {
	return func(ctx context.Context, name string, args json.RawMessage) (string, error) {
		refused := callerOf(ctx).refused
		res := invoke(context.WithValue(ctx, callerKey{}, caller{plugin: true, refused: refused}), name, args)
		if refused != nil && res.Refused {
			refused.Store(true)
		}
		if res.IsError {
			return "", errors.New(res.Content)
		}
		return res.Content, nil
	}
}
