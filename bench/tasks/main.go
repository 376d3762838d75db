// Tasks measures whether forging pays. It gives small engineering tasks to a
// model twice, with forging on and off or with two folders of plugins, and reports
// success, steps, tokens and reuse. Arguments after -- go to "mentask run":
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
	"slices"
	"sync"
	"time"
)

type options struct {
	binary, only, config, logs string
	plugins, against           string
	parallel                   int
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
	flag.StringVar(&o.plugins, "plugins", "", "compare the plugins in this `folder` with those of -against, with forging off")
	flag.StringVar(&o.against, "against", "", "the other `folder` of plugins")
	flag.IntVar(&o.parallel, "parallel", 1, "run this many workspaces at once; each may spend what is left of -max-cost")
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
	arms, err := o.arms()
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
	families := slices.DeleteFunc(loadFamilies(), func(tasks []task) bool { return !only.MatchString(tasks[0].family) })
	results := make([][2][]outcome, len(families))
	errs := make([]error, 2*len(families))
	var running sync.WaitGroup
	slots := make(chan struct{}, max(1, o.parallel))
	for i, tasks := range families {
		for side, a := range arms {
			slots <- struct{}{}
			running.Go(func() {
				defer func() { <-slots }()
				results[i][side], errs[2*i+side] = r.family(ctx, tasks, a)
			})
		}
	}
	running.Wait()
	// Only whole pairs are reported, so that both sides have the same tasks.
	report(stdout, arms, slices.DeleteFunc(results, func(pair [2][]outcome) bool { return pair[0] == nil || pair[1] == nil }))
	for i, err := range errs {
		if errors.Is(err, errOver) {
			fmt.Fprintf(stderr, "%s was stopped: %v\n", families[i/2][0].family, err)
			errs[i] = nil
		}
	}
	return errors.Join(errs...)
}

// arm is one side of the comparison.
type arm struct {
	name    string
	forging bool
	// plugins is a folder of plugins that the workspace starts with.
	plugins string
}

func (o options) arms() ([2]arm, error) {
	if o.plugins == "" && o.against == "" {
		return [2]arm{{name: "on", forging: true}, {name: "off"}}, nil
	}
	for _, dir := range []string{o.plugins, o.against} {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return [2]arm{}, fmt.Errorf("-plugins and -against each take a folder, which may be empty; %q is none", dir)
		}
	}
	return [2]arm{{name: "plugins", plugins: o.plugins}, {name: "against", plugins: o.against}}, nil
}
