// Replays call outcomes through a circuit breaker.
package circuit_breaker

import (
	"context"
	"fmt"
)

// Input is the tool's arguments.
type Input struct {
	// outcomes, + for success and - for failure
	Calls string `json:"calls"`
	// failures that open the circuit
	Threshold int `json:"threshold"`
}

type state interface {
	step(ok bool, limit int) state
}

type (
	closed   struct{ Fails int }
	open     struct{ Wait int }
	halfOpen struct{}
)

func (c closed) step(ok bool, limit int) state {
	if ok {
		return closed{}
	}
	if c.Fails++; c.Fails >= limit {
		return open{2}
	}
	return c
}

func (o open) step(bool, int) state {
	if o.Wait--; o.Wait == 0 {
		return halfOpen{}
	}
	return o
}

func (halfOpen) step(ok bool, _ int) state {
	if ok {
		return closed{}
	}
	return open{3}
}

func Run(ctx context.Context, in Input) (map[string]any, error) {

	var s state = closed{}

	var trace []string
	visits := map[state]int{}
	for _, c := range in.Calls {
		s = s.step(c == '+', in.Threshold)
		visits[s]++
		trace = append(trace, fmt.Sprintf("%T%+v", s, s))
	}
	return map[string]any{"trace": trace, "healthy": visits[closed{}], "distinct": len(visits)}, nil
}
