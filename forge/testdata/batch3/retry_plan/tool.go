// Simulates retries with exponential backoff over scripted responses.
package retry_plan

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"time"
)

// Input is the tool's arguments.
type Input struct {
	// status of each attempt
	Statuses []int `json:"statuses"`
	// first delay
	BaseMs int `json:"base_ms"`
	// longest delay
	CapMs int `json:"cap_ms"`
}

type statusError int

func (e statusError) Error() string { return "status " + strconv.Itoa(int(e)) }

func (e statusError) Temporary() bool { return e == 429 || e/100 == 5 }

func (e statusError) Is(target error) bool { return target == errClient && e/100 == 4 }

var errClient = errors.New("client error")

func backoff(d, limit time.Duration) iter.Seq2[int, time.Duration] {
	return func(yield func(int, time.Duration) bool) {
		for i := 0; yield(i, min(d<<i, limit)); i++ {
		}
	}
}

func Run(ctx context.Context, in Input) ([]string, error) {

	var notes []string
	for i, wait := range backoff(time.Duration(in.BaseMs)*time.Millisecond, time.Duration(in.CapMs)*time.Millisecond) {
		if in.Statuses[i] < 400 {
			break
		}
		err := fmt.Errorf("attempt %d: %w", i+1, statusError(in.Statuses[i]))

		var tmp interface{ Temporary() bool }
		if !errors.As(err, &tmp) || !tmp.Temporary() {
			return append(notes, fmt.Sprintf("%v: giving up (client=%v)", err, errors.Is(err, errClient))), nil
		}
		notes = append(notes, fmt.Sprintf("%v: wait %v", err, wait))
	}
	return notes, nil
}
