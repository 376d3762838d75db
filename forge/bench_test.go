package forge_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// median reports the middle time of the loop's turns, which a busy machine
// moves less than the mean.
func median(b *testing.B, turn func(i int)) {
	var took []time.Duration
	for b.Loop() {
		start := time.Now()
		turn(len(took))
		took = append(took, time.Since(start))
	}
	slices.Sort(took)
	b.ReportMetric(float64(took[len(took)/2].Microseconds())/1000, "median-ms")
}

// BenchmarkForge goes from source to a callable tool, by way of two examples.
func BenchmarkForge(b *testing.B) {
	a := newAgent(b)
	median(b, func(i int) {
		name := fmt.Sprint("count", i)
		body := fmt.Sprintf("data, err := os.ReadFile(in.S)\nreturn len(strings.Fields(string(data))) + %d, err", i)
		examples := fmt.Sprintf(`[{"input": {"s": "a"}, "files": {"a": "x y"}, "want": %d}, {"input": {"s": "b"}, "want_error": "no such"}]`, 2+i)
		a.ok(a.forge(name, source(name, "read", "os strings", body), examples))
		// The next one must not be taken for a second tool for the same job.
		a.registry.Set("plugins", nil, nil)
	})
}

// BenchmarkCall takes a trivial plugin through the registry and the gate.
func BenchmarkCall(b *testing.B) {
	for _, allow := range []string{"", "read"} {
		for _, engine := range []string{"yaegi", "native"} {
			b.Run(engine+"/allow="+allow, func(b *testing.B) {
				a := newAgent(b)
				if engine == "native" {
					a.withToolchain()
				}
				a.ok(a.forge("double", source("double", allow, "", "return in.N * 2, nil"), twoIsFour))
				if engine == "native" {
					a.awaitNative("double")
				}
				median(b, func(int) { a.gives(a.call("double", `{"n": 4}`), "8") })
			})
		}
	}
}

// BenchmarkNative compares a plugin's call with the same code as a program.
func BenchmarkNative(b *testing.B) {
	const work = `
func work(n int) int {
	counts := map[string]int{}
	for i := range n {
		counts[strconv.Itoa(i*i%5003)]++
	}
	return len(counts)
}
`
	a := newAgent(b).withToolchain()
	a.ok(a.forge("tally", source("tally", "", "strconv", "return work(in.N), nil")+work, `[{"want": 0}]`))
	a.awaitNative("tally")
	a.write("hand/main.go", "package main\nimport (\"fmt\"; \"strconv\")\nfunc main() { fmt.Print(work(3000000)) }\n"+work)
	program := filepath.Join(a.dirs.Workspace, "hand", "program")
	must(b, exec.Command("go", "build", "-o", program, filepath.Join(a.dirs.Workspace, "hand", "main.go")).Run())

	b.Run("plugin", func(b *testing.B) {
		median(b, func(int) { a.gives(a.call("tally", `{"n": 3000000}`), "2502") })
	})
	b.Run("by hand", func(b *testing.B) {
		median(b, func(int) { must(b, exec.Command(program).Run()) })
	})
}

// BenchmarkStart is what the forge adds to start-up, with approved plugins.
func BenchmarkStart(b *testing.B) {
	for _, count := range []int{0, 1000} {
		b.Run(fmt.Sprint(count, " plugins"), func(b *testing.B) {
			a := newAgent(b, func(o *forge.Options) { o.Notify = nil })
			for i := range count {
				name := fmt.Sprint("tool", i)
				a.write(a.dirs.Project("plugins", name, "tool.go"), writer(name, "1"))
				a.write(a.dirs.Project("plugins", name, "examples.json"), `[{"want": 1}]`)
			}
			time.Sleep(limits.PluginClockTick) // younger files are never taken from the index
			a.approveAll()
			median(b, func(int) {
				registry := tools.NewRegistry(tools.Options{})
				f, err := forge.New(forge.Options{Dirs: a.dirs, Registry: registry, Trust: trust.NewStore(a.dirs.TrustFile(), a.dirs.Workspace, false)})
				must(b, err)
				if _, ok := registry.Lookup("tool0"); ok != (count > 0) {
					b.Fatal("the plugins did not load")
				}
				f.Close()
			})
		})
	}
}
