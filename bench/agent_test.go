package bench

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mentask-go/mentask"
	"github.com/mentask-go/mentask/trust"
)

var buildDir string

func TestMain(m *testing.M) {
	mentask.WorkerMain()
	m.Run()
	os.RemoveAll(buildDir)
}

var binary = sync.OnceValues(func() (path string, err error) {
	if buildDir, err = os.MkdirTemp("", "mentask-bench-"); err != nil {
		return "", err
	}
	path = filepath.Join(buildDir, "mentask")
	if out, err := exec.Command("go", "build", "-o", path, "../cmd/mentask").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
})

// model makes a number of calls and then answers. It does not parse requests, so
// that its own time does not grow with them.
type model struct {
	*httptest.Server
	mu      sync.Mutex
	steps   int
	call    func(i int) (tool, arguments string)
	arrived []time.Time
	sizes   []int64
}

func startModel(tb testing.TB, steps int, call func(int) (string, string)) *model {
	m := &model{steps: steps, call: call}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		now := time.Now()
		size, _ := io.Copy(io.Discard, r.Body)
		m.mu.Lock()
		defer m.mu.Unlock()
		i, delta := len(m.arrived), `{"content":"done"}`
		m.arrived, m.sizes = append(m.arrived, now), append(m.sizes, size)
		if i < m.steps {
			tool, arguments := m.call(i)
			delta = fmt.Sprintf(`{"tool_calls":[{"id":"c%d","function":{"name":%q,"arguments":%q}}]}`, i, tool, arguments)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":%s,\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n", delta)
	}))
	tb.Cleanup(m.Close)
	return m
}

// take returns when each request arrived, and starts the script again.
func (m *model) take() []time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	arrived := m.arrived
	m.arrived, m.sizes = nil, nil
	return arrived
}

func read(i int) (string, string) { return "read_file", fmt.Sprintf(`{"path":"f%d.txt"}`, i%50) }
func echo(i int) (string, string) {
	return "run_shell_command", fmt.Sprintf(`{"command":"/bin/echo %d"}`, i)
}

// workspace returns a folder with a home and a workspace of 50 files in it.
func workspace(tb testing.TB) (dir string) {
	dir = tb.TempDir()
	for i := range 50 {
		write(tb, filepath.Join(dir, "ws", fmt.Sprintf("f%d.txt", i)), fmt.Sprintln("file", i))
	}
	return dir
}

func write(tb testing.TB, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		tb.Fatal(err)
	}
}

// run times the built binary. It returns when it started and its peak memory in MB.
func run(b *testing.B, m *model, dir, mode string) (start time.Time, peak float64) {
	path, err := binary()
	if err != nil {
		b.Fatal(err)
	}
	cmd := exec.Command(path, "run", "--trust", "--mode", mode, "--model", "compat:m", "--base-url", m.URL, "do the task")
	cmd.Dir, cmd.Env = filepath.Join(dir, "ws"), []string{"HOME=" + filepath.Join(dir, "home"), "PATH=/usr/bin:/bin"}
	start = time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	peak = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1e3
	if runtime.GOOS == "darwin" { // bytes there, kilobytes on Linux
		peak /= 1e3
	}
	return start, peak
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func millis(d time.Duration) float64 { return d.Seconds() * 1e3 }

func BenchmarkStart(b *testing.B) {
	for _, plugins := range []int{0, 1000} {
		b.Run(fmt.Sprintf("plugins=%d", plugins), func(b *testing.B) {
			m, dir := startModel(b, 0, nil), workspace(b)
			for i := range plugins {
				write(b, filepath.Join(dir, "ws", ".mentask", "plugins", fmt.Sprint("p", i), "tool.go"), fmt.Sprintf(
					"// Adds %d to a number.\npackage p%[1]d\n\nimport \"context\"\n\ntype Input struct{ N int }\n\nfunc Run(_ context.Context, in Input) (int, error) { return in.N + %[1]d, nil }\n", i))
			}
			if plugins > 0 {
				time.Sleep(3 * time.Second) // files that were just written are not taken from the index
			}
			run(b, m, dir, "full")
			size := m.sizes[0]
			m.take()
			var firsts, peaks []float64
			for b.Loop() {
				start, peak := run(b, m, dir, "full")
				firsts, peaks = append(firsts, millis(m.take()[0].Sub(start))), append(peaks, peak)
			}
			b.ReportMetric(median(firsts), "ms-to-request")
			b.ReportMetric(median(peaks), "MB-peak")
			b.ReportMetric(float64(size), "request-bytes")
		})
	}
}

func BenchmarkStep(b *testing.B) {
	const steps = 50
	for _, c := range []struct {
		name, mode string
		call       func(int) (string, string)
	}{{"read", "full", read}, {"shell", "full", echo}, {"sandboxed-shell", "auto", echo}} {
		b.Run(c.name, func(b *testing.B) {
			m, dir := startModel(b, steps, c.call), workspace(b)
			run(b, m, dir, c.mode)
			m.take()
			var each []float64
			for b.Loop() {
				run(b, m, dir, c.mode)
				arrived := m.take()
				each = append(each, millis(arrived[steps].Sub(arrived[0]))/steps)
			}
			b.ReportMetric(median(each), "ms/step")
		})
	}
}

// footprint is what a process holds.
type footprint struct {
	goroutines, descriptors int
	heap                    float64
}

func measure() footprint {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	open, _ := os.ReadDir("/dev/fd")
	return footprint{runtime.NumGoroutine(), len(open), float64(stats.HeapAlloc)}
}

// converse runs one long turn of reads, edits and commands in this process, and
// measures it after a tenth of the steps and at the end.
func converse(tb testing.TB, steps int) (m *model, early, late footprint) {
	m = startModel(tb, steps, func(i int) (string, string) {
		switch i {
		case steps / 10:
			early = measure()
		case steps - 1:
			late = measure()
		}
		switch i % 3 {
		case 0:
			return echo(i)
		case 1:
			return "write_file", fmt.Sprintf(`{"path":"out.txt","content":"%d"}`, i)
		}
		return read(i)
	})
	dir := workspace(tb)
	tb.Setenv("HOME", filepath.Join(dir, "home"))
	tb.Setenv("XDG_CONFIG_HOME", filepath.Join(dir, "config"))
	write(tb, filepath.Join(dir, "config", "mentask", "config.toml"), "[models.m]\ncontext_window = 1000000\n")
	provider, err := mentask.OpenProvider(tb.Context(), "compat:m", m.URL, "none")
	if err != nil {
		tb.Fatal(err)
	}
	agent, err := mentask.New(tb.Context(), mentask.Config{
		Workspace: filepath.Join(dir, "ws"), StateDir: filepath.Join(dir, "state"), Provider: provider, Mode: trust.Full, MaxSteps: steps + 1,
	})
	if err != nil {
		tb.Fatal(err)
	}
	defer agent.Close()
	if _, err := agent.Run(tb.Context(), "do the task"); err != nil {
		tb.Fatal(err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m, early, late
}

func TestALongConversationLeaksNoGoroutinesOrDescriptors(t *testing.T) {
	// A few may be on their way out when they are counted; a leak would be 90 or more.
	const slack = 15
	if _, early, late := converse(t, 300); late.goroutines > early.goroutines+slack || late.descriptors > early.descriptors+slack {
		t.Errorf("from %+v to %+v", early, late)
	}
}

func BenchmarkLongConversation(b *testing.B) {
	const steps = 2000
	for b.Loop() {
		m, early, late := converse(b, steps)
		const sample = 150
		for name, from := range map[string]int{"early": 20, "late": steps - sample - 2} {
			b.ReportMetric(millis(m.arrived[from+sample].Sub(m.arrived[from]))/sample, name+"-ms/step")
			b.ReportMetric(float64(m.sizes[from+sample/2])/1e3, name+"-request-kB")
		}
		b.ReportMetric(float64(late.goroutines-early.goroutines), "more-goroutines")
		b.ReportMetric(float64(late.descriptors-early.descriptors), "more-descriptors")
		b.ReportMetric((late.heap-early.heap)/1e3, "more-heap-kB")
	}
}
