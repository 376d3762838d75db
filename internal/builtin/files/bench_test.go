package files

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// BenchmarkSearchGoSource reports the CPU time of grep_search as a multiple of
// ripgrep's.
func BenchmarkSearchGoSource(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if _, rgErr := exec.LookPath("rg"); err != nil || rgErr != nil {
		b.Skip("needs go and rg on PATH")
	}
	for _, c := range []struct{ name, pattern string }{
		{"word", "ErrUnexpectedEOF"},
		{"any case", "(?i)deadline exceeded"},
		{"regexp", `func \(\w+ \*Reader\) Read\w*\(`},
		{"alternatives", "SetReadDeadline|NewScanner|TODO"},
		{"no literal", `[A-Z]{6}[0-9]{4}\b`},
		{"common", "return"},
		{"line end", `\s+$`},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := newBench(b, nil)
			w.dirs.Workspace = paths.Real("/", filepath.Join(strings.TrimSpace(string(root)), "src"))
			w.connect()
			var ours, theirs time.Duration
			for b.Loop() {
				start := cpuTime(w)
				w.ok("grep_search", args{"pattern": c.pattern}, ".go:")
				ours += cpuTime(w) - start
				b.StopTimer()
				// Output goes to a pipe: given /dev/null, ripgrep may stop at the first match.
				rg := exec.Command("rg", "--no-config", "--hidden", "-n", c.pattern, w.dirs.Workspace)
				_, err := rg.Output()
				w.must(err)
				theirs += rg.ProcessState.UserTime() + rg.ProcessState.SystemTime()
				b.StartTimer()
			}
			b.ReportMetric(float64(ours)/float64(theirs), "x-ripgrep")
		})
	}
}

func cpuTime(b *bench) time.Duration {
	var used syscall.Rusage
	b.must(syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func BenchmarkReadFile(b *testing.B) {
	w := newBench(b, map[string]string{"main.go": strings.Repeat("\tfmt.Println(\"a line of source text\")\n", 300)})
	for b.Loop() {
		w.ok("read_file", at("main.go"))
	}
}
