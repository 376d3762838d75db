// Records nested spans through context values on a fake clock.
package trace_spans

import (
	"context"
	"fmt"
)

// Input is the tool's arguments.
type Input struct {
	// the call tree
	Root Call `json:"root"`
	// ticks before the request is cancelled
	Budget int `json:"budget"`
}

type Call struct {
	Name  string
	Cost  int
	Calls []Call
}

type pathKey struct{}

type tracer struct {
	now   int
	spans []string
}

func (t *tracer) start(ctx context.Context, name string) (context.Context, func(*error)) {
	parent, _ := ctx.Value(pathKey{}).(string)
	began, full := t.now, parent+"/"+name
	return context.WithValue(ctx, pathKey{}, full), func(err *error) { t.spans = append(t.spans, fmt.Sprintf("%s %d-%d %v", full, began, t.now, *err)) }
}

func Run(ctx context.Context, in Input) ([]string, error) {

	var t tracer
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	var do func(context.Context, Call) error
	do = func(ctx context.Context, c Call) (err error) {
		ctx, end := t.start(ctx, c.Name)
		defer end(&err)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if t.now += c.Cost; t.now > in.Budget {
			cancel(fmt.Errorf("budget spent in %s", c.Name))
		}
		for _, sub := range c.Calls {
			if err := do(ctx, sub); err != nil {
				return err
			}
		}
		return nil
	}
	_ = do(ctx, in.Root)
	return t.spans, nil
}
