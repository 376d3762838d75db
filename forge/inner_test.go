package forge_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// fanOut runs each chain of calls in a goroutine, and checks every reply.
const fanOut = `//mentask:allow tools
package fan

import ("context"; "errors"; "fmt"; "mentask/host"; "strings")

type Step struct { Send, Get, Yields int }

type Input struct {
	Chains [][]Step
	// Await is how many chains it waits for.
	Await int
}

func Run(ctx context.Context, in Input) (int, error) {
	done := make(chan error, len(in.Chains))
	for i, chain := range in.Chains {
		go func() {
			var err error
			for j, s := range chain {
				tag := fmt.Sprint(i, "/", j)
				got, failed := host.Call(ctx, "echo", map[string]any{"tag": tag, "pad": strings.Repeat("<", s.Send), "get": s.Get, "yields": s.Yields})
				if failed != nil || got != tag+strings.Repeat("<", s.Get) {
					err = errors.Join(failed, errors.New("wrong reply to "+tag))
				}
			}
			done <- err
		}()
	}
	for range in.Await {
		if err := <-done; err != nil {
			return 0, err
		}
	}
	return in.Await, nil
}
`

// Requests and replies that overfill the pipes, in any order, must all get through.
func TestParallelInnerCallsFinish(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "15", "rapid.nofailfile": "true"} {
		must(t, flag.Set(name, value))
	}
	type step struct{ Send, Get, Yields int }
	type input struct {
		Tag    string `json:"tag"`
		Pad    string `json:"pad"`
		Get    int    `json:"get"`
		Yields int    `json:"yields"`
	}
	inBothEngines(t, func(a *agent, engine string) {
		var running atomic.Int32
		a.registry.Set("test", []tools.Tool{tools.New("echo", "",
			func(context.Context, *tools.Call, input) (trust.Access, error) { return trust.Access{}, nil },
			func(_ context.Context, _ *tools.Call, in input) (tools.Result, error) {
				defer running.Add(-1)
				if running.Add(1) > limits.PluginInnerCalls {
					a.Error("too many inner calls run at once")
				}
				for range in.Yields {
					runtime.Gosched()
				}
				return tools.Result{Content: in.Tag + strings.Repeat("<", in.Get)}, nil
			})}, nil)
		run := func(chains [][]step, await int) {
			args, _ := json.Marshal(map[string]any{"Chains": chains, "Await": await})
			a.returns(a.run(engine, fanOut, string(args)), fmt.Sprint(await))
			if running.Load() != 0 {
				a.Error("an inner call outlived its plugin")
			}
		}
		run(slices.Repeat([][]step{{{Get: 9000}, {Send: 9000}}}, 40), 40)

		size := rapid.SampledFrom([]int{0, 1, 700, 4096, 11_000, 30_000})
		steps := rapid.Custom(func(t *rapid.T) step {
			return step{size.Draw(t, "send"), size.Draw(t, "get"), rapid.IntRange(0, 50).Draw(t, "yields")}
		})
		rapid.Check(a.TB, func(t *rapid.T) {
			n := rapid.SampledFrom([]int{1, 8, 9, 25}).Draw(t, "goroutines")
			chains := rapid.SliceOfN(rapid.SliceOfN(steps, 1, 3), n, n).Draw(t, "chains")
			run(chains, rapid.SampledFrom([]int{n, n, n / 2}).Draw(t, "await"))
		})
	})
}

func TestAHooksInnerCallIsLikeAnyOther(t *testing.T) {
	a := newAgent(t)
	a.write(filepath.Join(a.dirs.Config, "plugins", "echo.go"), source("echo", "", "", "return in.S, nil"))
	a.write(filepath.Join(a.dirs.Config, "plugins", "relay.go"), source("relay", "tools", "mentask/host",
		"if in.N == 0 {\nreturn host.Call(ctx, \"echo\", in)\n}\nreturn host.Call(ctx, \"relay\", Input{N: in.N - 1})"))
	a.write(filepath.Join(a.dirs.Config, "plugins", "note.go"), `//mentask:allow tools
//mentask:match echo
package note
import ("context"; "mentask/host")
func ToolCall(ctx context.Context, e host.Event) (host.Verdict, error) {
	_, err := host.Call(ctx, "who", map[string]any{})
	return host.Verdict{}, err
}
`)
	a = a.restart()
	var seen tools.Call
	a.registry.Set("test", []tools.Tool{{
		Name: "who", Schema: json.RawMessage(`{"type": "object"}`),
		Access: func(_ context.Context, call *tools.Call) (trust.Access, error) {
			seen = *call
			return trust.Access{Writes: []string{"log"}}, nil
		},
		Run: func(context.Context, *tools.Call) (tools.Result, error) { return tools.Result{}, nil },
	}}, nil)

	var events []event.Event
	res := a.registry.Call(a.Context(), tools.Call{
		ID: "outer", Name: "echo", Arguments: json.RawMessage("{}"), Session: "s", Principal: "guest", ReadOnly: true, ByUser: true,
		Emit: func(e event.Event) { events = append(events, e) },
	})
	if a.fails(res, "may only read"); seen.Session != "s" || seen.Principal != "guest" || seen.ByUser {
		t.Errorf("the inner call was %+v", seen)
	}
	if len(events) != 4 || events[1].Name != "who" || events[1].Parent != "outer" {
		t.Errorf("the events are %+v", events)
	}
	a.ok(a.call("relay", fmt.Sprintf(`{"n": %d}`, limits.CallDepth-2)))
	a.fails(a.call("relay", fmt.Sprintf(`{"n": %d}`, limits.CallDepth-1)), "who was not called", "levels deep")
}
