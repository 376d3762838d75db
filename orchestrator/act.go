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

// act runs the calls of one step in order, with neighbours that only read side
// by side. Every call gets a result, even after an interrupt, since services
// reject a history in which one has none.
func (t *turn) act(ctx context.Context, calls []llm.Call) ([]tools.Result, error) {
	// Once a result cannot be saved, no further call starts.
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)

	results := make([]tools.Result, len(calls))
	msgs := make([]llm.Message, len(calls))
	var running sync.WaitGroup
	slots := make(chan struct{}, limits.ParallelCalls)
	var previous *report
	for i, call := range calls {
		alone := len(calls) == 1 || !t.opts.Tools.Parallel(call.Name, call.Arguments)
		if alone {
			running.Wait()
		}
		slots <- struct{}{}
		r := newReport(t.emit, previous)
		running.Go(func() {
			results[i] = t.call(ctx, call, r.emit)
			msgs[i] = resultMessage(call, results[i])
			if err := t.store(ctx, msgs[i]); err != nil {
				halt(err)
			}
			r.finish()
			<-slots
		})
		if <-r.started; alone {
			running.Wait()
		}
		previous = r
	}
	running.Wait()
	t.remember(msgs...)
	return results, context.Cause(ctx)
}

// report passes on the events of one call. It holds the result back until that
// is stored, so that what was seen to finish survives a kill.
type report struct {
	pass              func(event.Event)
	previous          *report
	result            event.Event
	start             sync.Once
	started, finished chan struct{}
}

func newReport(pass func(event.Event), previous *report) *report {
	return &report{pass: pass, previous: previous, started: make(chan struct{}), finished: make(chan struct{})}
}

func (r *report) emit(e event.Event) {
	if e.Type == event.ToolResult && e.Parent == "" {
		r.result = e
		return
	}
	r.pass(e)
	r.start.Do(func() { close(r.started) })
}

// finish keeps results in the order of their calls, unless an earlier one is slow.
func (r *report) finish() {
	if r.previous != nil {
		select {
		case <-r.previous.finished:
		case <-time.After(limits.ResultOrder):
		}
	}
	r.pass(r.result)
	close(r.finished)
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
