// Evaluates risky lookups and reports runtime panics as errors.
package guarded_formulas

import (
	"context"
	"fmt"
)

// Input is the tool's arguments.
type Input struct {
	// the data
	Values []int `json:"values"`
	// indexes of numerator and denominator
	Pairs [][2]int `json:"pairs"`
}

type Result[T any] struct {
	Value T      `json:"value"`
	Err   string `json:"err,omitempty"`
}

func Try[T any](f func() T) (r Result[T]) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case error:
			r.Err = p.Error()
		default:
			r.Err = fmt.Sprint("rejected: ", p)
		}
	}()
	return Result[T]{Value: f()}
}

type quotient = struct{ Q, R int }

func Run(ctx context.Context, in Input) ([]Result[quotient], error) {

	var out []Result[quotient]
	for _, p := range in.Pairs {
		out = append(out, Try(func() quotient {
			a, b := in.Values[p[0]], in.Values[p[1]]
			if a < b {
				panic(p)
			}
			return quotient{a / b, a % b}
		}))
	}
	return out, nil
}
