package lower_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/traefik/yaegi/interp"
	stock "github.com/traefik/yaegi/stdlib"

	"github.com/mentask-go/mentask/forge/internal/interpret"
	"github.com/mentask-go/mentask/forge/internal/lower"
)

// BenchmarkAgainstStock runs each workload lowered and under stock Yaegi, turn
// about, and reports the ratio of their least processor times.
func BenchmarkAgainstStock(b *testing.B) {
	const size = 10_000
	workloads := fixtures(b, "testdata/speed/*.go")
	for _, name := range slices.Sorted(maps.Keys(workloads)) {
		b.Run(name, func(b *testing.B) {
			unit, plain := mustLower(b, workloads[name]), stockRun(b, workloads[name])
			var lowered, unlowered []time.Duration
			for b.Loop() {
				program, start := mustLoad(b, unit), cpuTime(b)
				got, err := program.Call(b.Context(), "Run", json.RawMessage(fmt.Sprint(size)))
				middle := cpuTime(b)
				want, _ := plain(b.Context(), size)
				lowered, unlowered = append(lowered, middle-start), append(unlowered, cpuTime(b)-middle)
				if err != nil || string(got) != fmt.Sprint(want) {
					b.Fatalf("got %s, %v; stock Yaegi gives %d", got, err, want)
				}
			}
			b.ReportMetric(float64(slices.Min(lowered)), "ns/op")
			b.ReportMetric(float64(slices.Min(lowered))/float64(slices.Min(unlowered)), "x-stock")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func stockRun(b *testing.B, src string) func(context.Context, int) (int, error) {
	b.Helper()
	in := interp.New(interp.Options{})
	if err := in.Use(stock.Symbols); err != nil {
		b.Fatal(err)
	}
	if _, err := in.Eval(src); err != nil {
		b.Fatal(err)
	}
	run, err := in.Eval("fixture.Run")
	if err != nil {
		b.Fatal(err)
	}
	return run.Interface().(func(context.Context, int) (int, error))
}

const trivial = `package trivial
import ("context"; "strings")
type Input struct{ Text string }
func Run(ctx context.Context, in Input) (string, error) { return strings.ToUpper(in.Text), nil }`

func BenchmarkLowerTrivial(b *testing.B) {
	for b.Loop() {
		mustLower(b, trivial)
	}
}

func BenchmarkLoadAndCallTrivial(b *testing.B) {
	unit := mustLower(b, trivial)
	for b.Loop() {
		if _, err := mustLoad(b, unit).Call(b.Context(), "Run", json.RawMessage(`{"text":"a"}`)); err != nil {
			b.Fatal(err)
		}
	}
}

func mustLower(t testing.TB, src string) *lower.Unit {
	t.Helper()
	unit, err := lower.Lower("tool.go", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return unit
}

func mustLoad(t testing.TB, unit *lower.Unit) *interpret.Program {
	t.Helper()
	program, err := interpret.Load(unit, interpret.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return program
}
