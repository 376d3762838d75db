package lower_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mentask-go/mentask/forge/internal/interpret"
	"github.com/mentask-go/mentask/forge/internal/lower"
)

// BenchmarkWorkloads runs each workload in the interpreter, compiled, and as its
// twin under python3, turn about. It checks that all three give one answer, and
// reports the ratios of their least processor times.
func BenchmarkWorkloads(b *testing.B) {
	if _, err := exec.LookPath("python3"); err != nil {
		b.Skip("needs python3 to compare with")
	}
	dir, workloads := workloadData(b), fixtures(b, "testdata/speed/*.go")
	for _, name := range slices.Sorted(maps.Keys(workloads)) {
		b.Run(name, func(b *testing.B) {
			unit, binary := mustLower(b, workloads[name]), buildWorkload(b, workloads[name])
			var interpreted, python, native []time.Duration
			for b.Loop() {
				runtime.GC()
				start := cpuTime(b)
				got, err := mustLoad(b, unit).Call(b.Context(), "Run", json.RawMessage(strconv.Quote(dir)))
				if err != nil {
					b.Fatal(err)
				}
				interpreted = append(interpreted, cpuTime(b)-start)
				python = append(python, timeProgram(b, got, "python3", "-S", "testdata/speed/"+name+".py", dir))
				native = append(native, timeProgram(b, got, binary, dir))
			}
			least := float64(slices.Min(interpreted))
			b.ReportMetric(least, "ns/op")
			b.ReportMetric(least/float64(slices.Min(python)), "x-python")
			b.ReportMetric(least/float64(slices.Min(native)), "x-native")
		})
	}
}

func workloadData(b *testing.B) string {
	b.Helper()
	r := rand.New(rand.NewPCG(1, 2))
	lines := func(n int, line func(i int) string) string {
		var text strings.Builder
		for i := range n {
			text.WriteString(line(i) + "\n")
		}
		return text.String()
	}
	return writeFiles(b, map[string]string{
		"access.log": lines(500_000, func(i int) string {
			return fmt.Sprintf("2026-03-01T10:%02d:%02dZ 10.0.%d.%d GET /api/v1/items/%d %d %dms Mozilla/5.0_(X11;Linux_x86_64)_curl",
				i/60%60, i%60, r.IntN(256), r.IntN(256), r.IntN(1000), []int{200, 200, 200, 404, 500}[r.IntN(5)], r.IntN(900))
		}),
		"customers.csv": lines(20_000, func(i int) string { return fmt.Sprintf("c%d,\"Name, %d\",r%d", i, i, i%12) }),
		"orders.csv":    lines(300_000, func(i int) string { return fmt.Sprintf("o%d,c%d,%d.25", i, r.IntN(21_000), r.IntN(500)) }),
		"records.json": "[" + lines(100_000, func(i int) string {
			return fmt.Sprintf(`{"id":%d,"owner":"user%d","tags":["t%d","u%d"],"open":%t},`, i, r.IntN(500), r.IntN(20), r.IntN(20), i%2 == 0)
		}) + `{"tags":[]}]`,
	})
}

func buildWorkload(b *testing.B, src string) string {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), "go", "build")
	cmd.Dir = writeFiles(b, map[string]string{
		"go.mod":  "module workload\ngo 1.26\n",
		"tool.go": strings.Replace(src, "package fixture", "package main", 1),
		"main.go": `package main; import ("fmt"; "os"); func main() { n, _ := Run(nil, os.Args[1]); fmt.Println(n) }`,
	})
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(cmd.Dir, "workload")
}

func timeProgram(b *testing.B, want []byte, program string, args ...string) time.Duration {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Stderr = os.Stderr
	if out, err := cmd.Output(); err != nil || !bytes.Equal(bytes.TrimSpace(out), want) {
		b.Fatalf("%s gives %s, %v; the interpreter gives %s", program, out, err, want)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

func cpuTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkBranchesThatNeverRun reports what 30 such branches add to a call: one
// that is inlined in a loop, and one that is made through a func value.
func BenchmarkBranchesThatNeverRun(b *testing.B) {
	for name, callee := range map[string]string{"inlined": "step", "called": "steps[0]"} {
		b.Run(name, func(b *testing.B) {
			units := []*lower.Unit{mustLower(b, withBranches(0, callee)), mustLower(b, withBranches(30, callee))}
			least := []time.Duration{time.Hour, time.Hour}
			for b.Loop() {
				for i, unit := range units {
					program, start := mustLoad(b, unit), cpuTime(b)
					if _, err := program.Call(b.Context(), "Run", json.RawMessage("200000")); err != nil {
						b.Fatal(err)
					}
					least[i] = min(least[i], cpuTime(b)-start)
				}
			}
			b.ReportMetric(float64(least[1])/200_000, "ns/op")
			b.ReportMetric(float64(least[1])/float64(least[0]), "x-without")
		})
	}
}

// withBranches returns a plugin that calls step, by way of callee, as often as its input says.
func withBranches(count int, callee string) string {
	var cases strings.Builder
	for i := range count {
		fmt.Fprintf(&cases, "case %d: return len(strings.Join(strings.Fields(fmt.Sprint(n, %[1]d)), `-`))\n", -1-i)
	}
	return fmt.Sprintf(`package p; import ("context"; "fmt"; "strings")
		var _, _, steps = fmt.Sprint, strings.Join, []func(int) int{step}
		func step(n int) int { if n < 0 { switch n { %s } }; return n + 1 }
		func Run(_ context.Context, calls int) (n int, _ error) { for range calls { n = %s(n) }; return n, nil }`, &cases, callee)
}

// Yaegi allocates for each slot of a frame, so allocations count them.
func TestBranchesThatNeverRunAddNothingToACall(t *testing.T) {
	const calls = 2000
	perCall := func(branches int, callee string) float64 {
		unit := mustLower(t, withBranches(branches, callee))
		allocations := func(calls int) float64 {
			return testing.AllocsPerRun(1, func() {
				if _, err := mustLoad(t, unit).Call(t.Context(), "Run", json.RawMessage(fmt.Sprint(calls))); err != nil {
					t.Fatal(err)
				}
			})
		}
		return (allocations(calls) - allocations(0)) / calls
	}
	if inlined := perCall(30, "step"); inlined > 0.5 {
		t.Errorf("an inlined call allocates %.1f times", inlined)
	}
	if with, without := perCall(30, "steps[0]"), perCall(0, "steps[0]"); with > without+1.5 {
		t.Errorf("a call allocates %.1f times with the branches, and %.1f without", with, without)
	}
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
