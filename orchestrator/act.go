package orchestrator

import (
	"context"
	"sync"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// act runs the calls of one step in order. Consecutive calls that only read run
// concurrently. Every call gets a result, even after an interrupt, since services
// reject a history in which one has none.
func (t *turn) act(ctx context.Context, calls []llm.Call) ([]tools.Result, error) {
	// Once a result cannot be saved, no further call starts.
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)

	results := make([]tools.Result, len(calls))
	msgs := make([]llm.Message, len(calls))
	var running sync.WaitGroup
	slots := make(chan struct{}, limits.ParallelCalls)
	var previous *callEvents
	for i, call := range calls {
		alone := len(calls) == 1 || !t.opts.Tools.Parallel(call.Name, call.Arguments)
		if alone {
			running.Wait()
		}
		slots <- struct{}{}
		ev := newCallEvents(t.emit, previous)
		running.Go(func() {
			results[i] = t.call(ctx, call, ev.emit)
			msgs[i] = resultMessage(call, results[i])
			if err := t.store(ctx, msgs[i]); err != nil {
				halt(err)
			}
			ev.finish()
			<-slots
		})
		if <-ev.started; alone {
			running.Wait()
		}
		previous = ev
	}
	running.Wait()
	t.remember(msgs...)
	return results, context.Cause(ctx)
}

// callEvents passes on the events of one call. It holds the result back until that
// is stored, so that a call that was shown as finished survives a kill.
type callEvents struct {
	pass              func(event.Event)
	previous          *callEvents
	result            event.Event
	start             sync.Once
	started, finished chan struct{}
}

func newCallEvents(pass func(event.Event), previous *callEvents) *callEvents {
	return &callEvents{pass: pass, previous: previous, started: make(chan struct{}), finished: make(chan struct{})}
}

func (ev *callEvents) emit(e event.Event) {
	if e.Type == event.ToolResult && e.Parent == "" {
		ev.result = e
		return
	}
	ev.pass(e)
	ev.start.Do(func() { close(ev.started) })
}

// finish keeps results in the order of their calls, unless an earlier one is slow.
func (ev *callEvents) finish() {
	if ev.previous != nil {
		select {
		case <-ev.previous.finished:
		case <-time.After(limits.ResultOrder):
		}
	}
	ev.pass(ev.result)
	close(ev.finished)
}

func (t *turn) call(ctx context.Context, call llm.Call, emit func(event.Event)) tools.Result {
	problem := call.Problem
	if ctx.Err() != nil {
		problem = prompt("not_run")
	}
	if problem == "" {
		return t.opts.Tools.Call(ctx, tools.Call{
			ID: call.ID, Name: call.Name, Arguments: call.Arguments,
			Session: t.id, Principal: t.opts.Principal, ReadOnly: t.opts.ReadOnly, Emit: emit,
		})
	}
	problem = t.scrub(problem)
	call = t.scrubbed(llm.Message{Calls: []llm.Call{call}}).Calls[0]
	announced := t.opts.Tools.Describe(call)
	emit(announced)
	emit(event.Event{Type: event.ToolResult, ID: call.ID, Name: announced.Name, Content: problem, IsError: true})
	return tools.Result{Content: problem, IsError: true}
}

func resultMessage(call llm.Call, res tools.Result) llm.Message {
	if res.Content == "" {
		res.Content = "(no output)"
	}
	return llm.Message{Role: llm.Tool, CallID: call.ID, Name: call.Name, Text: withNote(res), Images: res.Images, IsError: res.IsError}
}

// withNote returns all that the model reads of a result.
func withNote(res tools.Result) string {
	if res.Note == "" {
		return res.Content
	}
	return res.Content + "\n\n" + res.Note
}
