// Package stall notices when a model has stopped making progress, and leaves
// honest repetition alone.
package stall

import (
	"crypto/sha256"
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
	// idle counts the replies in a row that neither acted nor answered.
	idle         int
	looped       bool
	fileFailures int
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
	f := Finding{Kind: Repeat}
	var repeats []repeat
	for i, call := range reply.Calls {
		f.Fallback = d.countFileFailure(call, results[i]) || f.Fallback
		repeats = append(repeats, d.calls.add(call, results[i]))
	}
	worst := slices.MaxFunc(append(repeats, d.explain(reply.Text)), func(a, b repeat) int { return a.times - b.times })
	switch warned := d.calls.warned[worst.signature]; {
	case worst.times >= limits.StallStop && warned:
		f.What, f.Stop = worst.what, true
	case worst.times >= limits.StallReset && !warned && d.calls.counts[worst.signature] > 0:
		f.What = worst.what
		d.calls.warn(worst.signature)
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
func (d *Detector) explain(text string) repeat {
	const shortest = 12 // words
	words := strings.FieldsFunc(strings.ToLower(text), isSeparator)
	if len(words) < shortest {
		return repeat{}
	}
	s := signature{result: sha256.Sum256([]byte(strings.Join(words, " ")))}
	n := d.calls.count(s)
	return repeat{s, n, fmt.Sprintf("The explanation %q was given %d times with nothing changed.", shorten(text), n)}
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
