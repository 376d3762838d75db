// Runs defers under Goexit, through iterators and a recovered panic.
package goexit_defers

import (
	"context"
	"fmt"
	"runtime"
)

type Input struct{ N int }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { p("recover", recover()) }()
		defer func() { defer func() { p(recover()) }(); panic("during exit") }()
		for range func(y func() bool) { defer p("iterator"); y() } {
			defer p("body")
			runtime.Goexit()
		}
		p("unreached")
	}()
	<-done
	return out, nil
}
