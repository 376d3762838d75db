package main

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/llm"
)

func TestEachCheckerFailsBeforeTheWorkAndPassesAfter(t *testing.T) {
	all, repeating := 0, 0
	for _, tasks := range loadFamilies() {
		if all += len(tasks); len(tasks) > 1 {
			repeating += len(tasks)
		}
		t.Run(tasks[0].family, func(t *testing.T) {
			t.Parallel()
			s := site(t.TempDir())
			for _, task := range tasks {
				if err := task.setUp(s); err != nil {
					t.Fatal(err)
				}
				if task.check(s) == nil {
					t.Errorf("%s passes with no work done", task.name())
				}
				if err := task.script("solve.sh", s.workspace()); err != nil {
					t.Fatal(err)
				}
				if err := task.check(s); err != nil {
					t.Errorf("%s fails after the reference solution: %v", task.name(), err)
				}
			}
		})
	}
	if all < 20 || 2*repeating < all {
		t.Errorf("%d tasks, %d of them in families", all, repeating)
	}
}

func TestTally(t *testing.T) {
	var o outcome
	saved := o.tally([]event.Event{
		{Type: event.Usage, Usage: &llm.Usage{Input: 10, Output: 5, Cost: new(0.5)}},
		{Type: event.ToolResult, ID: "1", Name: "forge_plugin", IsError: true},
		{Type: event.ToolCall, ID: "2", Name: "forge_plugin", Arguments: []byte(`{"name":"fresh"}`)},
		{Type: event.ToolResult, ID: "2", Name: "forge_plugin"},
		{Type: event.ToolResult, Name: "fresh"},
		{Type: event.ToolResult, Name: "old"},
		{Type: event.Done, Reason: "completed"},
	}, []string{"old"})
	want := outcome{reason: "completed", steps: 1, tokens: 15, output: 5, forged: 1, failedForges: 1, reused: 1, cost: 0.5}
	if o != want || !slices.Equal(saved, []string{"old", "fresh"}) {
		t.Errorf("got %+v and %q", o, saved)
	}
}

func TestReportSetsRecurringAndOneOffWorkApart(t *testing.T) {
	var out strings.Builder
	report(&out, [2]arm{{name: "on"}, {name: "off"}}, [][2][]outcome{
		{{{task: "job/1", tokens: 40, output: 4}, {task: "job/2", failure: errors.New("wrong")}}, {{task: "job/1", tokens: 40, output: 4}, {task: "job/2", tokens: 40, output: 12}}},
		{{{task: "once", tokens: 21}}, {{task: "once", tokens: 20}}},
	})
	for _, want := range []string{`recurring +on +1/2 +0 +40 +4 `, `recurring: on uses 0.50× the tokens and 0.25× the output of off`, `one-off: on uses 1.05× the tokens`} {
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}
