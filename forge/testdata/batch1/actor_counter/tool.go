// Serves counter commands from a single goroutine.
package actor_counter

import (
	"context"
	"maps"
	"slices"
)

// Input is the tool's arguments.
type Input struct {
	// events to count
	Words []string `json:"words"`
}

type (
	incr     struct{ key string }
	snapshot chan map[string]int
	reset    struct{}
)

func serve(ctx context.Context, inbox <-chan any, done chan<- int) {
	counts, handled := map[string]int{}, 0
loop:
	for {
		select {
		case <-ctx.Done():
			break loop
		case msg := <-inbox:
			handled++
			switch m := msg.(type) {
			case incr:
				counts[m.key]++
			case snapshot:
				m <- maps.Clone(counts)
			case reset:
				clear(counts)
			}
		}
	}
	done <- handled
}

func Run(ctx context.Context, in Input) ([]any, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	inbox, done, reply := make(chan any), make(chan int, 1), make(snapshot)
	go serve(ctx, inbox, done)

	var out []any
	for chunk := range slices.Chunk(in.Words, 4) {
		for _, w := range chunk {
			inbox <- incr{w}
		}
		inbox <- reply
		out = append(out, <-reply)
		inbox <- reset{}
	}
	cancel()
	return append(out, <-done), nil
}
