package files

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// BenchmarkSearchGoSource reports the time of grep_search as a multiple of
// ripgrep's. The two take turns, so that a busy machine slows both.
func BenchmarkSearchGoSource(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if _, rgErr := exec.LookPath("rg"); err != nil || rgErr != nil {
		b.Skip("needs go and rg on PATH")
	}
	for _, c := range []struct {
		name, pattern string
		sifted        bool // by ripgrep; the others measure the built-in search alone
	}{
		{"word", "ErrUnexpectedEOF", false},
		{"any case", "(?i)deadline exceeded", false},
		{"regexp", `func \(\w+ \*Reader\) Read\w*\(`, false},
		{"alternatives", "SetReadDeadline|NewScanner|TODO", false},
		{"no literal", `[A-Z]{6}[0-9]{4}\b`, false},
		{"common", "return", false},
		{"line end", `\s+$`, true},
		{"many states", `[a-q][^u-z]{13}x\d\d`, true},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := newBench(b, nil)
			w.dirs.Workspace = paths.Real("/", filepath.Join(strings.TrimSpace(string(root)), "src"))
			w.connect()
			if c.sifted {
				w.files.opts.Path = os.Getenv("PATH")
			}
			var ours, theirs time.Duration
			for b.Loop() {
				start := time.Now()
				w.ok("grep_search", args{"pattern": c.pattern}, ".go:")
				ours += time.Since(start)
				b.StopTimer()
				start = time.Now()
				// Output goes to a pipe: given /dev/null, ripgrep may stop at the first match.
				_, err := exec.Command("rg", "--no-config", "--hidden", "-n", c.pattern, w.dirs.Workspace).Output()
				w.must(err)
				theirs += time.Since(start)
				b.StartTimer()
			}
			b.ReportMetric(float64(ours)/float64(theirs), "x-ripgrep")
		})
	}
}

func BenchmarkReadFile(b *testing.B) {
	w := newBench(b, map[string]string{"main.go": strings.Repeat("\tfmt.Println(\"a line of source text\")\n", 300)})
	for b.Loop() {
		w.ok("read_file", at("main.go"))
	}
}
