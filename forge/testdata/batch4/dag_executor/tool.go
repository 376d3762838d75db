// Runs dependent tasks concurrently and propagates failures.
package dag_executor

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// Input is the tool's arguments.
type Input struct {
	// prerequisites of each task
	Needs map[string][]string `json:"needs"`
	// the task that fails
	Broken string `json:"broken"`
}

type outcome struct {
	depth int
	err   error
}

func Run(ctx context.Context, in Input) (map[string]string, error) {
	done := map[string]chan struct{}{}
	for n := range in.Needs {
		done[n] = make(chan struct{})
	}

	var results sync.Map
	slots := make(chan struct{}, 2)
	for name, deps := range in.Needs {
		go func() {
			var o outcome
			defer close(done[name])
			defer func() { results.Store(name, o) }()
			for _, d := range deps {
				<-done[d]
				v, _ := results.Load(d)
				p := v.(outcome)
				if p.err != nil {
					o.err = fmt.Errorf("%s skipped: %w", name, p.err)
					return
				}
				o.depth = max(o.depth, p.depth+1)
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			if name == in.Broken {
				o.err = errors.New(name + " failed")
			}
		}()
	}
	for _, ch := range done {
		<-ch
	}
	out := map[string]string{}
	for k, v := range results.Range {
		o := v.(outcome)
		out[k.(string)] = fmt.Sprintf("depth=%d err=%v", o.depth, o.err)
	}
	return out, nil
}
