package snapshot

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// BenchmarkTurnAt50000Files times, in a workspace of that size, the checkpoint
// before a turn's first command (at most 300 ms), what telling changes apart adds
// to each further command (at most 2 ms), and the turn's end. Each command edits
// a file and makes one, and before each the user saves another.
func BenchmarkTurnAt50000Files(b *testing.B) {
	y := newYard(b, `printf '*.o\nbuild/\n' >.gitignore`)
	path := func(n int) string {
		return filepath.Join(y.dirs.Workspace, fmt.Sprintf("p%d/q%d/file%d.go", n/1000, n/20, n))
	}
	for n := range 50_000 {
		y.must(os.MkdirAll(filepath.Dir(path(n)), 0o755))
		y.must(os.WriteFile(path(n), bytes.Repeat([]byte(path(n)), 10), 0o644))
	}
	const commands = 20
	var first, checkpoint, command, finish cost
	var end func()
	start := func() { end = y.start(Call{Anywhere: true}) }
	first.add(start)
	end()
	y.must(y.End())
	turns := 0
	for b.Loop() {
		y.restart()
		checkpoint.add(start)
		end()
		for i := range commands {
			content := fmt.Append(nil, turns, i)
			y.must(os.WriteFile(path(49_999-i), content, 0o644))
			command.add(start)
			y.must(os.WriteFile(path(i*1000), content, 0o644))
			y.must(os.WriteFile(fmt.Sprint(path(i*1000), turns), content, 0o644))
			command.add(end)
		}
		finish.add(func() { y.must(y.End()) })
		turns++
	}
	if changes := y.planned(y.Undo("")).Changes; len(changes) != 2*commands {
		b.Errorf("undo would make %d changes", len(changes))
	}
	first.report(b, "first", 1)
	checkpoint.report(b, "checkpoint", turns)
	command.report(b, "command", turns*commands)
	finish.report(b, "end", turns)
}

// cost adds up wall time, and processor time, which means more on a busy machine.
type cost struct{ wall, processor time.Duration }

func (c *cost) add(f func()) {
	used := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	start, before := time.Now(), used()
	f()
	c.wall, c.processor = c.wall+time.Since(start), c.processor+used()-before
}

func (c *cost) report(b *testing.B, name string, times int) {
	b.ReportMetric(c.wall.Seconds()*1000/float64(times), "ms-"+name)
	b.ReportMetric(c.processor.Seconds()*1000/float64(times), "cpu-ms-"+name)
}
