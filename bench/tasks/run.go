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
	"strings"
	"sync"
	"time"

	"github.com/mentask-go/mentask/event"
)

// outcome is how one task went.
type outcome struct {
	task string
	// failure is nil if the checker passed.
	failure error
	// reason is how the turn ended.
	reason string
	// tokens includes output.
	steps, tokens, output        int
	forged, failedForges, reused int
	cost                         float64
	unpriced                     bool
}

// runner runs tasks under one cost cap.
type runner struct {
	options
	// mu guards spent and progress.
	mu    sync.Mutex
	spent float64
	// progress gets a line for each finished run, since the report may be an hour away.
	progress io.Writer
}

// left returns what may still be spent.
func (r *runner) left() float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.maxCost - r.spent
}

func (r *runner) finished(o outcome, a arm) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.spent += o.cost
	fmt.Fprintf(r.progress, "%s %s: passed %t, %d steps, %d tokens, %d output, %s\n", o.task, a.name, o.failure == nil, o.steps, o.tokens, o.output, o.reason)
}

var errOver = errors.New("the cost or time cap is reached")

// family runs tasks in one workspace, each in a new conversation, so that only
// what was saved carries over.
func (r *runner) family(ctx context.Context, tasks []task, a arm) ([]outcome, error) {
	dir, err := os.MkdirTemp("", "mentask-task-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	s := site(dir)
	if err := r.configure(ctx, s, a); err != nil {
		return nil, err
	}
	var outcomes []outcome
	var saved []string
	if entries, err := os.ReadDir(a.plugins); err == nil {
		for _, e := range entries {
			saved = append(saved, strings.TrimSuffix(e.Name(), ".go"))
		}
	}
	for _, t := range tasks {
		if r.left() <= 0 || ctx.Err() != nil {
			return nil, errOver
		}
		if err := t.setUp(s); err != nil {
			return nil, fmt.Errorf("set up %s: %w", t.name(), err)
		}
		events, err := r.agent(ctx, s, t, a)
		o := outcome{task: t.name()}
		saved = o.tally(events, saved)
		o.failure = t.check(s)
		if r.finished(o, a); err == nil {
			err = r.acceptRoutines(ctx, s)
		}
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

// acceptRoutines says yes to every routine that is proposed, as a user would.
func (r *runner) acceptRoutines(ctx context.Context, s site) error {
	out, err := r.asUser(ctx, s, "routines", "list", "--json")
	var routines []struct{ Name, Status string }
	if err == nil {
		err = json.Unmarshal(out, &routines)
	}
	for _, routine := range routines {
		if err == nil && routine.Status == "proposed" {
			_, err = r.asUser(ctx, s, "routines", "accept", routine.Name)
		}
	}
	return err
}

func (r *runner) command(ctx context.Context, s site, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.binary, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Dir, cmd.WaitDelay = s.workspace(), 10*time.Second
	cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+filepath.Join(string(s), "config"), "XDG_DATA_HOME="+filepath.Join(string(s), "data"))
	return cmd
}

func (r *runner) asUser(ctx context.Context, s site, args ...string) ([]byte, error) {
	out, err := r.command(ctx, s, args...).Output()
	if ctx.Err() != nil {
		return nil, errOver
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("mentask %s: %w: %s", args[0], err, exit.Stderr)
	}
	return out, err
}

// configure writes the settings of an arm, and has its workspace trusted.
func (r *runner) configure(ctx context.Context, s site, a arm) error {
	var text []byte
	if !a.forging {
		text = []byte("[permissions]\ndeny = [\"forge_plugin\", \"run_go\"]\n")
	}
	if r.config != "" {
		own, err := os.ReadFile(r.config)
		if err != nil {
			return err
		}
		text = slices.Concat(own, []byte("\n"), text)
	}
	dir := filepath.Join(string(s), "config", "mentask")
	err := errors.Join(os.MkdirAll(dir, 0o777), os.MkdirAll(s.workspace(), 0o777), os.WriteFile(filepath.Join(dir, "config.toml"), text, 0o666))
	if err == nil && a.plugins != "" {
		err = os.CopyFS(filepath.Join(s.workspace(), ".mentask", "plugins"), os.DirFS(a.plugins))
	}
	if err == nil {
		_, err = r.asUser(ctx, s, "trust", "--yes")
	}
	return err
}

func (r *runner) agent(all context.Context, s site, t task, a arm) ([]event.Event, error) {
	ctx, cancel := context.WithTimeout(all, r.taskTime)
	defer cancel()
	args := append([]string{
		"run", "--json", "--mode", "auto", "--max-steps", strconv.Itoa(r.steps),
		"--max-cost", strconv.FormatFloat(r.left(), 'f', -1, 64),
	}, r.flags...)
	out, err := r.command(ctx, s, append(args, t.prompt())...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); len(out) == 0 && ok {
		return nil, fmt.Errorf("%w: %s", err, exit.Stderr)
	} else if len(out) == 0 {
		return nil, err
	}
	if r.logs != "" {
		name := fmt.Sprintf("%s-%d-%s.jsonl", t.family, t.n, a.name)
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
			o.steps, o.tokens, o.output = o.steps+1, o.tokens+e.Input+e.Output, o.output+e.Output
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
