package interpret

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mentask-go/mentask/forge/internal/lower"
	"github.com/mentask-go/mentask/forge/internal/synth"
)

func lowered(t *testing.T, imports, decls string) *lower.Unit {
	t.Helper()
	unit, err := lower.Lower("tool.go", []byte(`package tool; import ("context"; `+imports+")\n"+decls))
	if err != nil {
		t.Fatal(err)
	}
	return unit
}

func load(t *testing.T, unit *lower.Unit, o Options) *Program {
	t.Helper()
	p, err := Load(unit, o)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const counter = `
var calls int
type count struct{}
func (count) MarshalText() ([]byte, error) { return []byte{byte('0' + calls)}, nil }
func Run(_ context.Context, n int) (count, error) { calls += n; return count{}, nil }`

func TestEachProgramHasItsOwnVariables(t *testing.T) {
	unit := lowered(t, "", counter)
	for range 3 {
		var wg sync.WaitGroup
		for n := range 4 {
			p := load(t, unit, Options{})
			wg.Go(func() {
				if out, err := p.Call(t.Context(), "Run", json.RawMessage(fmt.Sprint(n))); string(out) != fmt.Sprintf(`"%d"`, n) {
					t.Errorf("call with %d: got %s, %v", n, out, err)
				}
			})
		}
		wg.Wait()
	}
}

func TestTypesAreReusedUnlessCodeStillRuns(t *testing.T) {
	unit := lowered(t, "", `func Run(ctx context.Context, linger bool) (int, error) { if linger { go func() { <-ctx.Done() }() }; return 0, nil }`)
	for _, linger := range []bool{false, true} {
		first := load(t, unit, Options{})
		if _, err := first.Call(t.Context(), "Run", json.RawMessage(fmt.Sprint(linger))); err != nil {
			t.Fatal(err)
		}
		if reused := load(t, unit, Options{}).types == first.types; reused == linger {
			t.Errorf("goroutine left: %v, types reused: %v", linger, reused)
		}
	}
}

func TestLoadRunsNothingAndHooksAreEntries(t *testing.T) {
	var calls []string
	p := load(t, lowered(t, `"mentask/host"`, `
var greeting, _ = host.Call(context.Background(), "greet", struct{ To string }{"you"})
func ToolCall(_ context.Context, e host.Event) (host.Verdict, error) { return host.Verdict{Refuse: greeting + e.Tool}, nil }`),
		Options{Call: func(_ context.Context, name string, args json.RawMessage) (string, error) {
			calls = append(calls, name+string(args))
			return "no ", nil
		}})
	if calls != nil {
		t.Fatalf("Load made the calls %q", calls)
	}
	out, err := p.Call(t.Context(), "ToolCall", json.RawMessage(`{"tool":"rm"}`))
	if string(out) != `{"refuse":"no rm"}` || fmt.Sprint(calls) != `[greet{"To":"you"}]` {
		t.Errorf("got %s, %v after the calls %q", out, err, calls)
	}
	if _, err := p.Call(t.Context(), "ToolCall", json.RawMessage(`{}`)); err == nil {
		t.Error("a second call was allowed")
	}
}

func TestErrors(t *testing.T) {
	unit := lowered(t, `"runtime"`, `
type Input struct{ Mode int }
type own struct{}
func (own) Error() string { return "my own" }
func Run(_ context.Context, in Input) (any, error) {
	switch in.Mode {
	case 1: return nil, own{}
	case 2: runtime.Goexit()
	}
	return func() {}, nil
}`)
	for _, c := range []struct {
		entry, input, want string
		isInput            bool
	}{
		{"Run", `{"Mode":"x"}`, "Go struct field Input.Mode of type int", true},
		{"Run", `{`, "unexpected end", true},
		{"Run", `{"Mode":1}`, "my own", false},
		{"Run", `{"Mode":2}`, "Goexit", false},
		{"Run", `{}`, "encoding the result: json: unsupported type: func()", false},
		{"Other", `{}`, "has no func Other", false},
	} {
		_, err := load(t, unit, Options{}).Call(t.Context(), c.entry, json.RawMessage(c.input))
		if _, isInput := errors.AsType[*InputError](err); err == nil || !strings.Contains(err.Error(), c.want) || isInput != c.isInput {
			t.Errorf("%s(%s): got %#v, want %q", c.entry, c.input, err, c.want)
		}
	}
}

func TestAUnitThatCannotLoadIsRefused(t *testing.T) {
	unit := lowered(t, "", counter)
	unit.Symbols = unit.Symbols[:1]
	_, err := Load(unit, Options{})
	if _, refused := errors.AsType[*lower.Unsupported](err); !refused {
		t.Errorf("got %v", err)
	}
}

func TestAnUnknownLayoutNamesTheCommandThatMendsIt(t *testing.T) {
	err := refusal(&lower.Unit{File: "tool.go"}, &synth.LayoutError{Part: "maps"})
	for _, want := range []string{runtime.Version(), "; to mend it, run `GOTOOLCHAIN=go1."} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in %q", want, err)
		}
	}
}

func TestACallbackThatPanicsLeavesNoGoroutine(t *testing.T) {
	unit := lowered(t, `"sort"`, `func Run(context.Context, int) (int, error) { sort.Slice([]int{1, 2}, func(i, j int) bool { panic("no") }); return 0, nil }`)
	if _, err := load(t, unit, Options{}).Call(t.Context(), "Run", json.RawMessage("0")); err == nil {
		t.Fatal("it did not panic")
	}
	stacks := make([]byte, 1<<20)
	for deadline := time.Now().Add(time.Minute); bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("sort.Slice")); runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("the sort is still waiting for an answer")
		}
	}
}

func TestPanicInAGoroutineEndsTheProcess(t *testing.T) {
	const variable = "INTERPRET_TEST_START"
	if start := os.Getenv(variable); start != "" {
		unit := lowered(t, `"sync"; "time"`, "var wg sync.WaitGroup; var _ time.Time\nfunc fail() { panic(`lost`) }\n"+
			"func Run(context.Context, int) (int, error) { "+start+"; select {} }")
		_, err := load(t, unit, Options{}).Call(t.Context(), "Run", json.RawMessage("0"))
		t.Fatal(err)
	}
	for _, start := range []string{"go fail()", "wg.Go(fail)", "time.AfterFunc(0, fail)"} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), variable+"="+start)
		out, _ := cmd.CombinedOutput()
		if string(out) != "tool.go:3:20: panic: lost\n" || cmd.ProcessState.ExitCode() != 2 {
			t.Errorf("%s: exit %d with %q", start, cmd.ProcessState.ExitCode(), out)
		}
	}
}
