// Package delegate runs a sub-agent with a fresh context. Its calls pass the
// same gate as its parent's, so it never has wider rights.
package delegate

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"slices"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

//go:embed *.txt
var prompts embed.FS

// Job is what a sub-agent is started with.
type Job struct {
	// ID names its conversation, which is not stored. Caller is the Session of
	// the call that starts it.
	ID, Caller   string
	Task         string
	Instructions string
	ReadOnly     bool
	// Declares reports whether a core tool is declared to it.
	Declares func(name string) bool
	Emit     func(event.Event)
	// Check, if set, validates its report. After an error the sub-agent is asked once
	// more.
	Check func(report string) error
	// Custom is zero for a built-in kind.
	Custom
}

// Custom is an agent that the user has defined.
type Custom struct {
	// Origin is the file that defines it, and Model the model's name as that file
	// spells it.
	Prompt, Model, Origin string
	// Allows reports whether it may use a tool. Listed is set if its file lists its
	// tools.
	Allows func(tool string) bool
	Listed bool
}

type input struct {
	Task string `json:"task" jsonschema:"complete: it sees nothing else"`
	Kind string `json:"kind,omitempty" jsonschema:"explore (default, read-only), verify or general"`
}

// Tool returns delegate. Run runs a job and returns its last reply, also when it
// stopped early. Custom finds the agent for a kind that is not built in.
func Tool(run func(context.Context, Job) (string, error), custom func(kind string) (Custom, bool)) tools.Tool {
	t := tools.New("delegate", "Give a task to a sub-agent with a fresh context and get its report. Several can run at once.",
		func(context.Context, *tools.Call, input) (trust.Access, error) { return trust.Access{}, nil },
		func(ctx context.Context, call *tools.Call, in input) (tools.Result, error) {
			job, err := in.job(call, custom)
			if err != nil {
				return tools.Result{}, err
			}
			report, err := run(ctx, job)
			if err != nil {
				err = fmt.Errorf("the sub-agent did not finish: %w", err)
			}
			return tools.Result{Content: report}, err
		})
	t.Title, t.Subject, t.Kind, t.Parallel = "Delegate", []string{"task"}, "delegate", true
	return t
}

func (in input) job(call *tools.Call, custom func(string) (Custom, bool)) (Job, error) {
	kind := cmp.Or(in.Kind, "explore")
	declared := []string{"read_file", "list_dir", "glob_find", "grep_search", "run_shell_command", "run_go", "find_tools", "call_tool", "skill"}
	var agent Custom
	switch kind {
	case "explore":
	case "verify":
		declared = append(declared, "job")
	default:
		if kind != "general" {
			var ok bool
			if agent, ok = custom(kind); !ok {
				return Job{}, fmt.Errorf("there is no kind %q: use explore, verify or general, or the name of a listed agent", in.Kind)
			}
		}
		declared = append(declared, "job", "write_file", "edit_file", "web_fetch")
	}
	common, _ := prompts.ReadFile("common.txt")
	specific := []byte(agent.Prompt)
	if agent.Prompt == "" {
		specific, _ = prompts.ReadFile(kind + ".txt")
	}
	return Job{
		ID: call.Session + "/" + call.ID, Caller: call.Session, Task: in.Task, Instructions: string(common) + string(specific),
		ReadOnly: call.ReadOnly || kind == "explore", Emit: emitInside(call), Custom: agent,
		Declares: func(name string) bool { return slices.Contains(declared, name) || agent.Listed && name != "delegate" },
	}, nil
}

// emitInside passes on a sub-agent's events as part of its call. It drops "session"
// and "done", so that a reader may stop at the first "done".
func emitInside(call *tools.Call) func(event.Event) {
	return func(e event.Event) {
		if e.Type != event.Session && e.Type != event.Done {
			call.EmitInside(e)
		}
	}
}
