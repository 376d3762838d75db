package forge

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/engine"
	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

const (
	runGoName   = "run_go"
	runGoSchema = `{"type":"object","properties":{"source":{"type":"string"},"input":{"type":"object","additionalProperties":true}},"required":["source"]}`
)

var errPathAsSource = fault.New(fault.Check, "source is the text of a program, not a path; to build, run or test the project, use run_shell_command")

type runGoInput struct {
	Source string          `json:"source"`
	Input  json.RawMessage `json:"input,omitempty"`
}

func (f *Forge) runGoTool() tools.Tool {
	return tools.Tool{
		Name: runGoName, Description: strings.TrimSpace(runGoDescription), Schema: json.RawMessage(runGoSchema),
		Title: "Run Go", Subject: []string{"input"}, Kind: "program",
		Access: func(ctx context.Context, call *tools.Call) (trust.Access, error) {
			v, _, err := f.loadProgram(ctx, call)
			if errors.Is(err, errPathAsSource) {
				return trust.Access{}, err // no program was meant, so the guide would mislead
			} else if err != nil {
				return trust.Access{}, f.rejection(call, "Nothing ran.", err)
			}
			return f.access(v), nil
		},
		Run: func(ctx context.Context, call *tools.Call) (tools.Result, error) {
			v, input, err := f.loadProgram(ctx, call)
			if err != nil {
				return tools.Result{}, err
			}
			// A file that the user runs gets a store, separate from any saved plugin's. A model's program gets none.
			storeFile := ""
			if callerOf(ctx).user != nil {
				storeFile = f.opts.Dirs.PluginStoreFile("", v.Name)
			}
			res, err := f.execute(ctx, call, v, storeFile, engine.Call{Input: input, Once: true})
			if err != nil {
				return res, errors.New(explainError(v, err))
			}
			return res, nil
		},
	}
}

// loadProgram returns the program and the input of a call of run_go.
func (f *Forge) loadProgram(ctx context.Context, call *tools.Call) (*plugin.Version, json.RawMessage, error) {
	in := runGoInput{Input: json.RawMessage("{}")}
	if err := json.Unmarshal(call.Arguments, &in); err != nil {
		return nil, nil, err
	}
	if strings.HasSuffix(in.Source, ".go") && !strings.ContainsAny(in.Source, " \n") {
		return nil, nil, errPathAsSource
	}
	text := plugin.Text{File: plugin.SourceFile, Source: stripFence(in.Source)}
	// A file that the user runs keeps its name and embedded files, unless a hook rewrote the call.
	if user := callerOf(ctx).user; user != nil && string(user.version.Code) == in.Source && example.Equal(user.Input, in.Input) {
		return user.version, user.Input, nil
	}
	v, err := f.load(text, nil)
	if err != nil {
		return nil, nil, quoteSource(err, text.Source)
	}
	if !v.IsTool() {
		return nil, nil, fault.New(fault.Check, "there is no Run function; a hook is saved with forge_plugin").About(fault.Hooks)
	}
	return v, in.Input, v.CheckInput(in.Input)
}
