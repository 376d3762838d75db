// Runs deployment steps and compensates when one panics.
package saga_rollback

import (
	"context"
	"errors"
	"fmt"
)

// Input is the tool's arguments.
type Input struct {
	// steps in order
	Steps []string `json:"steps"`
	// the step that fails
	FailAt string `json:"fail_at"`
}

type stepError struct {
	step  string
	cause error
}

func (e stepError) Error() string { return e.step + ": " + e.cause.Error() }

func (e stepError) Unwrap() error { return e.cause }

var errTimeout = errors.New("timed out")

type journal []string

func (j *journal) logf(f string, args ...any) { *j = append(*j, fmt.Sprintf(f, args...)) }

func execute(in Input, j *journal) (done int, err error) {
	defer func() {
		if e, ok := recover().(error); ok {
			err = fmt.Errorf("saga aborted: %w", e)
		}
	}()
	committed := false
	for i, s := range in.Steps {
		if s == in.FailAt {
			panic(stepError{s, errTimeout})
		}
		j.logf("do %s", s)
		done++
		defer func() {
			if !committed {
				j.logf("undo %d %s", i, s)
			}
		}()
	}
	committed = true
	return
}

func Run(ctx context.Context, in Input) (journal, error) {

	var j journal
	n, err := execute(in, &j)

	var se stepError
	found := errors.As(err, &se)
	j.logf("%d done; %v; timeout=%t; found=%t step=%s", n, err, errors.Is(err, errTimeout), found, se.step)
	return j, nil
}
