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

const toolName = "normalize_events"

// job is the forged tool's input.
type job struct {
	Pattern string `json:"pattern"`
	Output  string `json:"output"`
}

// script is the one part of the demo that is not real: a model that makes fixed
// calls, and then reports the last result.
type script struct {
	steps []llm.Message
	job   job
}

func step(text, tool string, args any) llm.Message {
	data, _ := json.Marshal(args) // only this file's own values come here
	return llm.Message{Text: text, Calls: []llm.Call{{ID: "demo_" + tool, Name: tool, Arguments: data}}}
}

type object = map[string]any

func forging(j job) *script {
	return &script{job: j, steps: []llm.Message{
		step("", "read_file", object{"path": "events/eu-01.csv", "limit": 4}),
		step("Six time formats, and this will come up again. I'll forge a tool.", "forge_plugin",
			object{"name": toolName, "source": source, "examples": json.RawMessage(examples)}),
		step("", "call_tool", object{"name": toolName, "arguments": j}),
	}}
}

func reusing(j job) *script {
	return &script{job: j, steps: []llm.Message{step("There is a tool for that.", toolName, j)}}
}

func (*script) Model() llm.Model { return llm.Model{ID: "demo:scripted"} }

func (s *script) Stream(_ context.Context, req llm.Request, delta func(llm.Delta)) (llm.Reply, error) {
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
	return llm.Reply{Message: reply, Usage: llm.Usage{Cost: new(0.0)}}, nil
}
