// Package stall notices when a model has stopped making progress, and leaves
// honest repetition alone.
package stall

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// ShellTool is where a model is pointed when file tools keep failing.
const ShellTool = "run_shell_command"

// Kind names the advice that fits a finding.
type Kind string

// The kinds.
const (
	Repeat Kind = "repeat"
	Talk   Kind = "talk"
	Loop   Kind = "loop"
)

// Finding is what one step showed. What is empty when all is well.
type Finding struct {
	Kind Kind
	// What names what was tried.
	What string
	// Stop is set when a reset did not help.
	Stop bool
	// Fallback is set when the model should be pointed to the shell.
	Fallback bool
}

// Detector follows the steps of one turn. The zero value is ready.
type Detector struct {
	calls callLog
	// explained counts each explanation since the last change.
	explained map[string]int
	// idle counts the replies in a row that neither acted nor answered.
	idle   int
	looped bool
	// warned is set from a reset until the repeats end; resets counts them.
	warned               bool
	resets, fileFailures int
}

// Reset forgets everything, as when the user gives new input.
func (d *Detector) Reset() { *d = Detector{} }

// Looped says that the reply of the coming step was cut off for looping.
func (d *Detector) Looped() { d.looped = true }

// Step judges a reply together with the results of its calls.
func (d *Detector) Step(reply llm.Message, results []tools.Result) Finding {
	if len(reply.Calls) == 0 {
		return d.talk(reply.Text)
	}
	d.idle = 0
	repeats, what, fallback := 0, "", false
	for i, call := range reply.Calls {
		fallback = d.countFileFailure(call, results[i]) || fallback
		n, tried, progress := d.calls.add(call, results[i])
		if progress {
			d.explained = nil
		}
		if n > repeats {
			repeats, what = n, fmt.Sprintf("%s gave the same result %d times with nothing changed.", tried, n)
		}
	}
	if n := d.explain(reply.Text); n > repeats {
		repeats, what = n, fmt.Sprintf("The explanation %q was given %d times with nothing changed.", shorten(reply.Text), n)
	}

	f := Finding{Kind: Repeat, Fallback: fallback}
	switch {
	case repeats < limits.StallReset:
		d.warned = d.warned && d.calls.stuck()
	case repeats >= limits.StallStop && d.resets > 0:
		f.What, f.Stop = what, true
	case !d.warned:
		d.warned, f.What = true, what
		d.resets++
	}
	return f
}

func (d *Detector) talk(text string) Finding {
	f := Finding{Kind: Talk}
	switch {
	case d.looped:
		d.looped, f.Kind, f.What = false, Loop, "The reply repeated the same text over and over."
	case strings.TrimSpace(text) == "":
		f.What = "The reply was empty."
	case announcement(text) != "":
		f.What = fmt.Sprintf("The reply said %q but called no tool.", shorten(announcement(text)))
	default:
		d.idle = 0
		return Finding{}
	}
	d.idle++
	f.Stop = d.idle >= limits.StallReset
	return f
}

// explain counts an explanation. Short narration, such as "Next file.", is none.
func (d *Detector) explain(text string) int {
	const shortest = 12 // words
	words := strings.FieldsFunc(strings.ToLower(text), isSeparator)
	if len(words) < shortest {
		return 0
	}
	if d.explained == nil {
		d.explained = map[string]int{}
	}
	key := strings.Join(words, " ")
	d.explained[key]++
	return d.explained[key]
}

// countFileFailure reports the failure that completes a run. A refusal breaks
// the run: the shell must never be offered as a way round the gate.
func (d *Detector) countFileFailure(call llm.Call, res tools.Result) bool {
	isFileTool := slices.Contains([]string{"read_file", "write_file", "edit_file", "list_dir", "glob_find", "grep_search"}, call.Name)
	if !isFileTool || !res.IsError || res.Refused {
		d.fileFailures = 0
		return false
	}
	d.fileFailures++
	return d.fileFailures == limits.FileFailures && !d.calls.refused
}

func shorten(text string) string {
	const most = 100
	text = strings.Join(strings.Fields(text), " ")
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
