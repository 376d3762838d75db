// Tasks measures whether forging pays. It gives small engineering tasks to a
// model twice, with forge_plugin on and off, and reports success, steps, tokens
// and reuse. Arguments after -- go to "mentask run":
//
//	go run ./bench/tasks -max-cost 2 -- --model deepseek:deepseek-flash
//
// The agent works in the sandbox, but the checkers run what it wrote outside.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"text/tabwriter"
	"time"
)

type options struct {
	binary, only, config, logs string
	maxCost                    float64
	steps                      int
	taskTime, maxTime          time.Duration
	flags                      []string
}

func main() {
	var o options
	flag.StringVar(&o.binary, "binary", "", "the mentask to run (default: build it)")
	flag.StringVar(&o.only, "only", "", "run the families whose names match this `regexp`")
	flag.StringVar(&o.config, "config", "", "a config.toml without [permissions], as for prices")
	flag.StringVar(&o.logs, "logs", "", "keep each run's events in this `folder`")
	flag.Float64Var(&o.maxCost, "max-cost", 5, "stop after this many US dollars in all")
	flag.IntVar(&o.steps, "steps", 30, "the step limit of a task")
	flag.DurationVar(&o.taskTime, "task-time", 10*time.Minute, "the time limit of a task")
	flag.DurationVar(&o.maxTime, "max-time", time.Hour, "stop after this long in all")
	flag.Parse()
	o.flags = flag.Args()
	if err := run(o, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "tasks:", err)
		os.Exit(1)
	}
}

func run(o options, stdout, stderr io.Writer) error {
	only, err := regexp.Compile(o.only)
	if err != nil {
		return err
	}
	if o.logs != "" {
		if err := os.MkdirAll(o.logs, 0o777); err != nil {
			return err
		}
	}
	if o.binary == "" {
		dir, err := os.MkdirTemp("", "mentask-bench-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		o.binary = filepath.Join(dir, "mentask")
		if out, err := exec.Command("go", "build", "-o", o.binary, "github.com/mentask-go/mentask/cmd/mentask").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, o.maxTime)
	defer cancel()

	r := &runner{options: o, progress: stderr}
	var all []outcome
	defer func() { report(stdout, all) }()
	for _, tasks := range loadFamilies() {
		if !only.MatchString(tasks[0].family) {
			continue
		}
		on, err := r.family(ctx, tasks, true)
		var off []outcome
		if err == nil {
			off, err = r.family(ctx, tasks, false)
		}
		// Only whole pairs are reported, so that both sides have the same tasks.
		if errors.Is(err, errOver) {
			fmt.Fprintf(stderr, "stopped during %s: %v\n", tasks[0].family, err)
			return nil
		} else if err != nil {
			return err
		}
		all = append(append(all, on...), off...)
	}
	return nil
}

func report(out io.Writer, all []outcome) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer w.Flush()
	fmt.Fprintln(w, "TASK\tFORGING\tPASSED\tSTEPS\tTOKENS\tFORGED\tFAILED FORGES\tREUSED\tCOST\tENDED")
	row := func(o outcome, passed string) {
		forging, cost := "off", fmt.Sprintf("$%.4f", o.cost)
		if o.forging {
			forging = "on"
		}
		if o.unpriced {
			cost = "unknown"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%d\t%d\t%d\t%d\t%s\t%s\n", o.task, forging, passed, o.steps, o.tokens, o.forged, o.failedForges, o.reused, cost, o.reason)
	}
	for _, o := range all {
		if o.failure == nil {
			row(o, "yes")
		} else {
			row(o, "no")
		}
	}
	for _, forging := range []bool{true, false} {
		sum, passed, count := outcome{task: "all", forging: forging}, 0, 0
		for _, o := range all {
			if o.forging != forging {
				continue
			}
			if count++; o.failure == nil {
				passed++
			}
			sum.steps, sum.tokens, sum.cost, sum.unpriced = sum.steps+o.steps, sum.tokens+o.tokens, sum.cost+o.cost, sum.unpriced || o.unpriced
			sum.forged, sum.failedForges, sum.reused = sum.forged+o.forged, sum.failedForges+o.failedForges, sum.reused+o.reused
		}
		row(sum, fmt.Sprintf("%d/%d", passed, count))
	}
}
