package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/mentask-go/mentask/event"
)

// outcome is how one task went.
type outcome struct {
	task    string
	forging bool
	// failure is nil if the checker passed.
	failure error
	// reason is how the turn ended.
	reason                       string
	steps, tokens                int
	forged, failedForges, reused int
	cost                         float64
	unpriced                     bool
}

// runner runs tasks under one cost cap.
type runner struct {
	options
	spent float64
	// progress gets a line for each finished run, since the report may be an hour away.
	progress io.Writer
}

var errOver = errors.New("the cost or time cap is reached")

// family runs tasks in one workspace, each in a new conversation, so that only
// what was saved carries over.
func (r *runner) family(ctx context.Context, tasks []task, forging bool) ([]outcome, error) {
	dir, err := os.MkdirTemp("", "mentask-task-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	s := site(dir)
	if err := r.configure(s, forging); err != nil {
		return nil, err
	}
	var outcomes []outcome
	var saved []string
	for _, t := range tasks {
		if r.spent >= r.maxCost || ctx.Err() != nil {
			return nil, errOver
		}
		if err := t.setUp(s); err != nil {
			return nil, fmt.Errorf("set up %s: %w", t.name(), err)
		}
		events, err := r.agent(ctx, s, t, forging)
		o := outcome{task: t.name(), forging: forging}
		saved = o.tally(events, saved)
		if r.spent += o.cost; err != nil {
			return nil, err
		}
		o.failure = t.check(s)
		fmt.Fprintf(r.progress, "%s: forging %t, passed %t, %d steps, %d tokens, %s\n", o.task, forging, o.failure == nil, o.steps, o.tokens, o.reason)
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

func (r *runner) configure(s site, forging bool) error {
	var text []byte
	if !forging {
		text = []byte("[permissions]\ndeny = [\"forge_plugin\"]\n")
	}
	if r.config != "" {
		own, err := os.ReadFile(r.config)
		if err != nil {
			return err
		}
		text = slices.Concat(own, []byte("\n"), text)
	}
	dir := filepath.Join(string(s), "config", "mentask")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "config.toml"), text, 0o666)
}

func (r *runner) agent(all context.Context, s site, t task, forging bool) ([]event.Event, error) {
	ctx, cancel := context.WithTimeout(all, r.taskTime)
	defer cancel()
	args := append([]string{
		"run", "--json", "--mode", "auto", "--trust", "--max-steps", strconv.Itoa(r.steps),
		"--max-cost", strconv.FormatFloat(r.maxCost-r.spent, 'f', -1, 64),
	}, r.flags...)
	cmd := exec.CommandContext(ctx, r.binary, append(args, t.prompt())...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Dir, cmd.WaitDelay = s.workspace(), 10*time.Second
	cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+filepath.Join(string(s), "config"), "XDG_DATA_HOME="+filepath.Join(string(s), "data"))
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); len(out) == 0 && ok {
		return nil, fmt.Errorf("%w: %s", err, exit.Stderr)
	} else if len(out) == 0 {
		return nil, err
	}
	if r.logs != "" {
		name := fmt.Sprintf("%s-%d-forging-%t.jsonl", t.family, t.n, forging)
		if err := os.WriteFile(filepath.Join(r.logs, name), out, 0o666); err != nil {
			return nil, err
		}
	}
	var events []event.Event
	for line := range bytes.Lines(out) {
		var e event.Event
		if json.Unmarshal(line, &e) == nil {
			events = append(events, e)
		}
	}
	if all.Err() != nil {
		return events, errOver
	}
	return events, nil
}

// tally counts a run's events. Saved are the tools that earlier tasks forged; it
// returns them with this one's.
func (o *outcome) tally(events []event.Event, saved []string) []string {
	earlier, forging := slices.Clone(saved), map[string]string{}
	for _, e := range events {
		switch {
		case e.Type == event.Usage && e.Usage != nil:
			o.steps, o.tokens = o.steps+1, o.tokens+e.Input+e.Output
			if o.unpriced = o.unpriced || e.Cost == nil; e.Cost != nil {
				o.cost += *e.Cost
			}
		case e.Type == event.ToolCall && e.Name == "forge_plugin":
			var args struct{ Name string }
			_ = json.Unmarshal(e.Arguments, &args) // a forge without a name fails
			forging[e.ID] = args.Name
		case e.Type == event.ToolResult && e.Name == "forge_plugin" && e.IsError:
			o.failedForges++
		case e.Type == event.ToolResult && e.Name == "forge_plugin":
			o.forged, saved = o.forged+1, append(saved, forging[e.ID])
		case e.Type == event.ToolResult && !e.IsError && slices.Contains(earlier, e.Name):
			o.reused++
		case e.Type == event.Done && e.Parent == "":
			o.reason = e.Reason
		}
	}
	return saved
}
