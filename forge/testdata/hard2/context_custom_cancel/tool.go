// Derives a context from a user context with an AfterFunc method.
package context_custom_cancel

import (
	"context"
	"fmt"
	"io"
)

type Input struct{ N int }

type Ctx struct {
	context.Context
	done  chan struct{}
	hooks []func()
	err   error
}

func (c *Ctx) Done() <-chan struct{} { return c.done }
func (c *Ctx) Err() error            { return c.err }
func (c *Ctx) AfterFunc(f func()) func() bool {
	c.hooks = append(c.hooks, f)
	return func() bool { return true }
}

type Key struct{}

func (Key) String() string { return "key" }

func Run(ctx context.Context, in Input) (out []string, _ error) {
	p := func(a ...any) { out = append(out, fmt.Sprintln(a...)) }
	c := &Ctx{Context: context.Background(), done: make(chan struct{})}
	kid, cancel := context.WithCancel(context.WithValue(c, Key{}, "v"))
	defer cancel()
	p(len(c.hooks), kid.Err(), kid)
	c.err = io.EOF
	close(c.done)
	for _, h := range c.hooks {
		h()
	}
	<-kid.Done()
	p(kid.Err(), context.Cause(kid))
	return out, nil
}
