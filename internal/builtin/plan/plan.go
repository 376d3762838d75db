// Package plan is the checklist that a model keeps for a large task. It is stored
// with the conversation, so it survives a handoff and a restart.
package plan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/store"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// stateKey names the checklist in a conversation's stored state.
const stateKey = "plan"

type input struct {
	Steps []string `json:"steps,omitempty" jsonschema:"replaces the checklist"`
	Done  []int    `json:"done,omitempty" jsonschema:"finished steps, from 1"`
}

// Tool returns the plan tool.
func Tool(db *store.Store) tools.Tool {
	t := tools.New("plan", "Keep a large task's checklist.",
		func(context.Context, *tools.Call, input) (trust.Access, error) { return trust.Access{}, nil },
		func(ctx context.Context, call *tools.Call, in input) (tools.Result, error) {
			steps, err := Load(ctx, db, call.Session)
			if err != nil {
				return tools.Result{}, err
			}
			if steps, err = in.apply(steps); err != nil {
				return tools.Result{}, err
			}
			if err := save(ctx, db, call.Session, steps); err != nil {
				return tools.Result{}, err
			}
			call.Emit(event.Event{Type: event.Plan, Plan: steps})
			return tools.Result{Content: Text(steps)}, nil
		})
	t.Title, t.Kind = "Plan", "plan"
	return t
}

// apply returns the checklist after a call. A step that was done stays done if a new
// checklist has it again. The first step that is not done is the active one.
func (in input) apply(old []event.Step) ([]event.Step, error) {
	steps := old
	if len(in.Steps) > 0 {
		steps = nil
	}
	for _, text := range in.Steps {
		step := event.Step{Text: strings.Join(strings.Fields(text), " "), Status: "done"}
		if !slices.Contains(old, step) {
			step.Status = "pending"
		}
		steps = append(steps, step)
	}
	switch {
	case len(steps) == 0:
		return nil, errors.New(`there is no checklist yet: send {"steps": ["…", "…"]}`)
	case len(steps) > limits.PlanSteps:
		return nil, fmt.Errorf("a checklist has at most %d steps: group them", limits.PlanSteps)
	}
	for _, n := range in.Done {
		if n < 1 || n > len(steps) {
			return nil, fmt.Errorf("there is no step %d: they are numbered 1 to %d", n, len(steps))
		}
		steps[n-1].Status = "done"
	}
	if i := slices.IndexFunc(steps, func(s event.Step) bool { return s.Status != "done" }); i >= 0 {
		steps[i].Status = "active"
	}
	return steps, nil
}

func save(ctx context.Context, db *store.Store, conversation string, steps []event.Step) error {
	data, _ := json.Marshal(steps) // strings always encode
	return db.SetState(ctx, conversation, stateKey, string(data))
}

// Load returns a conversation's checklist, which may be empty.
func Load(ctx context.Context, db *store.Store, conversation string) (steps []event.Step, err error) {
	data, err := db.State(ctx, conversation, stateKey)
	if err != nil || data == "" {
		return nil, err
	}
	return steps, json.Unmarshal([]byte(data), &steps)
}

// Text is a checklist as the model reads it.
func Text(steps []event.Step) string {
	lines := make([]string, len(steps))
	for i, s := range steps {
		lines[i] = fmt.Sprintf("%d. [%s] %s", i+1, s.Status, s.Text)
	}
	return strings.Join(lines, "\n")
}
