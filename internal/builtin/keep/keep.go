// Package keep turns an earlier call into a plugin, with nothing typed again. It
// gives forge_plugin the argument from: the source and the examples are written
// here, and the forge checks and saves them like any others.
package keep

import (
	"cmp"
	"context"
	_ "embed" // for the description
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/internal/sys/vault"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

//go:embed description.txt
var description string

// Options are what [Tool] needs of the workspace.
type Options struct {
	Workspace string
	// Forge is forge_plugin as the forge registers it.
	Forge tools.Tool
	// Format describes a plugin's source, for a model that was not given that
	// description.
	Format string
	// Earlier returns the call that the argument "from" names for a caller.
	Earlier func(ctx context.Context, caller, from string) (store.Call, error)
	// CanRehearse returns an error if a command's writes cannot be thrown away here.
	// Rehearse runs a command in that way, with no network.
	CanRehearse func() error
	Rehearse    func(ctx context.Context, command string, seconds float64) (output string, err error)
	// Try runs the examples of the plugin in a folder, and returns each one's outcome.
	Try func(ctx context.Context, dir string) []Trial
	// Private reports whether a file must stay out of an example.
	Private func(path string, content []byte) bool
	// Kept is told of each plugin that was made from a call.
	Kept func(caller string, original, plugin store.Call)
}

// Trial is the outcome of one example.
type Trial struct {
	Result json.RawMessage
	Err    error
}

// request is the part of forge_plugin's arguments that concerns this package.
type request struct {
	Name, From, Description, Source string
	Inputs                          map[string]string
	Examples                        []example
}

// example is one entry of an examples.json, passed on as it is.
type example = json.RawMessage

// draft is a plugin made from a call.
type draft struct {
	source   string
	examples []example
	// input makes the plugin repeat the original call.
	input json.RawMessage
	// command is the line that verify runs, if it runs one.
	command string
	// verify repeats the original call, may improve the examples, and returns a
	// sentence on the outcome.
	verify func(context.Context) (string, error)
}

// Tool returns forge_plugin with from, inputs and description added.
func Tool(opts Options) tools.Tool {
	t := opts.Forge
	t.Description, t.Schema = t.Description+" "+strings.TrimSpace(description), withFrom(t.Schema)
	t.Access = opts.access
	t.Run = opts.run
	return t
}

func withFrom(schema json.RawMessage) json.RawMessage {
	var s struct {
		Type       string                     `json:"type"`
		Properties map[string]json.RawMessage `json:"properties"`
		Required   []string                   `json:"required"`
	}
	_ = json.Unmarshal(schema, &s) // the forge's schema is valid
	s.Required = []string{"name"}
	maps.Copy(s.Properties, map[string]json.RawMessage{
		"from": []byte(`{"type":"string"}`), "description": []byte(`{"type":"string"}`),
		"inputs": []byte(`{"type":"object","additionalProperties":{"type":"string"}}`),
	})
	return encode(s)
}

func (o Options) access(ctx context.Context, call *tools.Call) (trust.Access, error) {
	var req request
	if err := json.Unmarshal(call.Arguments, &req); err != nil {
		return trust.Access{}, err
	}
	if req.From == "" {
		if req.Source == "" {
			return trust.Access{}, fmt.Errorf("\"source\" is required, unless \"from\" is given. %s %s\n\nrun_go: %s",
				o.Forge.Description, strings.TrimSpace(description), o.Format)
		}
		return o.Forge.Access(ctx, call)
	}
	d, _, err := o.draft(ctx, call, req)
	if err != nil {
		return trust.Access{}, err
	}
	access, err := o.Forge.Access(ctx, d.forgeCall(call))
	access.Command = d.command
	return access, err
}

func (o Options) run(ctx context.Context, call *tools.Call) (tools.Result, error) {
	var req request
	if err := json.Unmarshal(call.Arguments, &req); err != nil || req.From == "" {
		return o.Forge.Run(ctx, call)
	}
	d, original, err := o.draft(ctx, call, req)
	if err != nil {
		return tools.Result{}, err
	}
	if _, err := o.checkedCall(ctx, d, call); err != nil {
		return tools.Result{}, err
	}
	evidence, err := d.verify(ctx)
	if err != nil {
		return tools.Result{}, fmt.Errorf("%w\nNothing was saved", err)
	}
	inner, err := o.checkedCall(ctx, d, call)
	if err != nil {
		return tools.Result{}, err
	}
	res, err := o.Forge.Run(ctx, inner)
	if err != nil || res.IsError {
		return res, err
	}
	o.Kept(call.Session, original, store.Call{Tool: req.Name, Input: d.input})
	res.Content = fmt.Sprintf("Kept as %s. %s The same call is now call_tool {\"name\":%[1]q,\"arguments\":%[3]s}", req.Name, evidence, d.input)
	return res, nil
}

// checkedCall returns the call for the forge. It fails if the draft is no longer
// what the gate allowed.
func (o Options) checkedCall(ctx context.Context, d *draft, call *tools.Call) (*tools.Call, error) {
	inner := d.forgeCall(call)
	inner.Emit = func(event.Event) {} // the checks have been reported once
	access, err := o.Forge.Access(ctx, inner)
	if err == nil && (access.Source != call.Access.Source || access.Confirm != call.Access.Confirm || d.command != call.Access.Command) {
		err = errors.New("what this call would keep changed while it waited; send it again")
	}
	inner.Emit, inner.Access = call.Emit, access
	return inner, err
}

func (o Options) draft(ctx context.Context, call *tools.Call, req request) (d *draft, original store.Call, err error) {
	if original, err = o.Earlier(ctx, call.Session, req.From); err != nil {
		return nil, original, err
	}
	if strings.Contains(string(original.Input), vault.Mask) {
		return nil, original, errors.New("that call held a secret, which must not be saved; write the tool as source, and have it read the secret from a variable")
	}
	if original.Tool == "run_go" {
		d, err = o.fromProgram(req, original.Input)
	} else {
		d, err = o.fromCommand(req, original.Input)
	}
	return d, original, err
}

// forgeCall is the call as the forge takes it, with source and examples filled in.
func (d *draft) forgeCall(call *tools.Call) *tools.Call {
	var args map[string]json.RawMessage
	_ = json.Unmarshal(call.Arguments, &args) // the registry has made them an object
	args["source"], args["examples"] = encode(d.source), encode(d.examples)
	inner := *call
	inner.Arguments = encode(args)
	return &inner
}

const rerunSucceeded = "It ran again on a copy of the workspace, and succeeded."

func alreadyVerified(text string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return text, nil }
}

// packageComment writes text as a package comment that cannot hold a directive.
func packageComment(text, fallback string) string {
	return "// " + strings.Join(strings.Fields(cmp.Or(strings.TrimSpace(text), fallback)), " ") + "\n"
}

func encode(value any) json.RawMessage {
	data, _ := textfile.EncodeJSON(value) // only strings and JSON come here
	return data
}
