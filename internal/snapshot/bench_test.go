package snapshot

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkTurnAt50000Files times the checkpoint before a turn's first command
// and the comparison at its end, for a command that changes one file.
func BenchmarkTurnAt50000Files(b *testing.B) {
	y := newYard(b, `printf '*.o\nbuild/\n' >.gitignore`)
	path := func(n int) string {
		return filepath.Join(y.dirs.Workspace, fmt.Sprintf("p%d/q%d/file%d.go", n/1000, n/20, n))
	}
	for n := range 50_000 {
		y.must(os.MkdirAll(filepath.Dir(path(n)), 0o755))
		y.must(os.WriteFile(path(n), bytes.Repeat([]byte(path(n)), 10), 0o644))
	}
	timed := func(total *time.Duration, f func() error) {
		start := time.Now()
		y.must(f())
		*total += time.Since(start)
	}
	checkpoint := func() error { return y.BeforeChange(b.Context(), nil, true) }
	var first, begin, end time.Duration
	timed(&first, checkpoint)
	y.must(y.End())
	turns := 0
	for b.Loop() {
		y.restart()
		timed(&begin, checkpoint)
		y.must(os.WriteFile(path(turns), nil, 0o644))
		timed(&end, y.End)
		turns++
	}
	y.equal(y.undo(), "restored "+y.dirs.Show(path(turns-1)))
	b.ReportMetric(first.Seconds()*1000, "ms-first")
	b.ReportMetric(begin.Seconds()*1000/float64(turns), "ms-checkpoint")
	b.ReportMetric(end.Seconds()*1000/float64(turns), "ms-end")
}
