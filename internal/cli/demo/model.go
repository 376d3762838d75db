package demo

import (
	"context"
	_ "embed" // for the tool that the scripted model "writes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/llm"
)

var (
	//go:embed normalize_events.go.txt
	source string
	//go:embed examples.json
	examples []byte
)

const toolName, modelID = "normalize_events", "demo:scripted"

// job is the forged tool's input.
type job struct {
	Pattern string `json:"pattern"`
	Output  string `json:"output"`
}

// script is the one part of the demo that is not real: a model that makes fixed
// calls, and then reports the last result.
type script struct {
	steps    []llm.Message
	job      job
	requests int
}

func call(tool string, args any) llm.Call {
	data, _ := json.Marshal(args) // only this file's own values come here
	return llm.Call{ID: "demo_" + tool, Name: tool, Arguments: data}
}

func step(text string, calls ...llm.Call) llm.Message { return llm.Message{Text: text, Calls: calls} }

type object = map[string]any

func solveScript(j job) *script {
	return &script{job: j, steps: []llm.Message{
		step("", call("read_file", object{"path": "events/eu-01.csv", "limit": 4})),
		step("There are six time formats, so I'll write a program.", call("run_go", object{"source": source, "input": j})),
	}}
}

func keepScript(j job) *script {
	// The examples also serve where the real call cannot be repeated without effect.
	keep := call("forge_plugin", object{"name": toolName, "from": "last", "examples": json.RawMessage(examples)})
	return &script{job: j, steps: []llm.Message{step("This is the same job, so I'll keep that program.", keep, finalCall(j))}}
}

func reuseScript(j job) *script { return &script{job: j, steps: []llm.Message{step("", finalCall(j))}} }

func finalCall(j job) llm.Call {
	return call("call_tool", object{"name": toolName, "arguments": j, "final": true})
}

func (*script) Model() llm.Model { return llm.Model{ID: modelID} }

func (s *script) Stream(_ context.Context, req llm.Request, delta func(llm.Delta)) (llm.Reply, error) {
	s.requests++
	var last llm.Message
	for _, m := range req.Messages {
		if m.Role == llm.Tool {
			last = m
		}
	}
	if last.IsError {
		problem, _, _ := strings.Cut(last.Text, "\n")
		return llm.Reply{}, errors.New("the demo cannot go on: " + problem)
	}
	var reply llm.Message
	if len(s.steps) > 0 {
		reply, s.steps = s.steps[0], s.steps[1:]
	} else {
		var report struct{ Files, Rows, Duplicates int }
		if err := json.NewDecoder(strings.NewReader(last.Text)).Decode(&report); err != nil {
			return llm.Reply{}, fmt.Errorf("the tool's report: %w", err)
		}
		reply.Text = fmt.Sprintf("Merged %d files into %s: %d rows read, %d duplicates dropped, all times in UTC.", report.Files, s.job.Output, report.Rows, report.Duplicates)
	}
	delta(llm.Delta{Text: reply.Text})
	return llm.Reply{Message: reply, Usage: estimate(req, reply)}, nil
}
