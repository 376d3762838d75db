package orchestrator

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// act runs the calls of one step in order, with neighbours that only read side
// by side. Every call gets a result, even after an interrupt, since services
// reject a history in which one has none.
func (t *turn) act(ctx context.Context, calls []llm.Call) ([]tools.Result, error) {
	// Once a result cannot be saved, no further call starts.
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)

	results := make([]tools.Result, len(calls))
	msgs := make([]llm.Message, len(calls))
	one := func(i int) error {
		results[i] = t.call(ctx, calls[i])
		msgs[i] = resultMessage(calls[i], results[i])
		err := t.store(ctx, msgs[i])
		if err != nil {
			halt(err)
		}
		return err
	}

	var readers errgroup.Group
	readers.SetLimit(limits.ParallelCalls)
	var err error
	for i, call := range calls {
		if len(calls) > 1 && t.opts.Tools.Parallel(call.Name, call.Arguments) {
			readers.Go(func() error { return one(i) })
		} else {
			err = errors.Join(readers.Wait(), one(i))
		}
	}
	err = errors.Join(err, readers.Wait())
	t.remember(msgs...)
	if cause := context.Cause(ctx); cause != nil {
		err = cause
	}
	return results, err
}

func (t *turn) call(ctx context.Context, call llm.Call) tools.Result {
	problem := call.Problem
	if ctx.Err() != nil {
		problem = prompt("not_run")
	}
	if problem == "" {
		return t.opts.Tools.Call(ctx, tools.Call{
			ID: call.ID, Name: call.Name, Arguments: call.Arguments,
			Session: t.id, ReadOnly: t.opts.ReadOnly, Emit: t.emit,
		})
	}
	problem = t.scrub(problem)
	t.emit(event.Event{Type: event.ToolCall, ID: call.ID, Name: call.Name, Arguments: call.Arguments})
	t.emit(event.Event{Type: event.ToolResult, ID: call.ID, Name: call.Name, Content: problem, IsError: true})
	return tools.Result{Content: problem, IsError: true}
}

func resultMessage(call llm.Call, res tools.Result) llm.Message {
	if res.Content == "" {
		res.Content = "(no output)"
	}
	return llm.Message{Role: llm.Tool, CallID: call.ID, Name: call.Name, Text: res.Content, Images: res.Images, IsError: res.IsError}
}
