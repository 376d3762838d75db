// Calls Run recursively and returns a user interface type.
package run_reentrant

import (
	"context"
)

type Input struct{ N int }

type Result interface{ Depth() int }
type leaf struct{ Calls int }
type wrap struct {
	Result `json:"in"`
	F32    float32
	Big    uint64 `json:",string"`
}

func (leaf) Depth() int   { return 0 }
func (w wrap) Depth() int { return w.Result.Depth() + 1 }

var calls int

func Run(ctx context.Context, in Input) (r Result, err error) {
	calls++
	if in.N == 0 {
		return leaf{calls}, nil
	}
	defer func() { r = wrap{r, float32(r.Depth()) / 10, 1<<64 - 1} }()
	in.N--
	again := Run
	return again(ctx, in)
}
