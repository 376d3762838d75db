package tui_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/provider/modeltest"
)

// BenchmarkReady runs from the start of the process until the session is open and
// a typed key is on the screen.
func BenchmarkReady(b *testing.B) {
	u := newUser(b, "")
	var spent time.Duration
	for b.Loop() {
		cmd := u.start()
		u.Type("x")
		u.sees("❯ x")
		b.StopTimer()
		u.Type(ctrl('c') + ctrl('d'))
		u.leaves(0)
		spent += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		b.StartTimer()
	}
	b.ReportMetric(float64(spent.Milliseconds())/float64(b.N), "cpu-ms/op")
}

// BenchmarkInterrupt runs from Esc during a reply until the prompt is back.
func BenchmarkInterrupt(b *testing.B) {
	u := newUser(b, "")
	u.model.Answer(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "Half", Hang: true} })
	u.start()
	for turn := 0; b.Loop(); turn++ {
		b.StopTimer()
		prompt := fmt.Sprintf("turn %d.", turn)
		u.Type(prompt + enter)
		u.sees(prompt, "Half")
		b.StartTimer()
		u.Type(esc)
		u.sees(prompt, "Interrupted.", idle)
	}
}

// BenchmarkIdle reports the processor time of a session that waits for a key.
func BenchmarkIdle(b *testing.B) {
	u := newUser(b, "say Done.")
	pid := u.start("one turn first").Process.Pid
	u.sees("Done.", idle)
	time.Sleep(time.Second) // Bubble Tea's frame timer stops after half of that
	before := processorTime(b, pid)
	for b.Loop() {
		time.Sleep(time.Second)
	}
	b.ReportMetric(float64((processorTime(b, pid)-before).Microseconds())/b.Elapsed().Seconds(), "cpu-µs/s")
}

// BenchmarkLongAnswer reports the agent's processor time for each line, which
// leaves out the emulator's.
func BenchmarkLongAnswer(b *testing.B) {
	for _, lines := range []int{500, 2000, 8000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			var text strings.Builder
			for i := range lines / 10 {
				fmt.Fprintf(&text, "## Part %d\n\nSome **bold** text with `code`, number %[1]d.\n- item %[1]d\n"+
					"```go\nfunc f%[1]d() string {\n\treturn \"%[1]d\" // why\n}\n```\n\n", i)
			}
			u := newUser(b, "")
			u.model.Answer(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: text.String() + "End."} })
			var spent time.Duration
			for b.Loop() {
				pid := u.start("--context-window", "1000000").Process.Pid
				before := processorTime(b, pid)
				u.says("write at length", "End.")
				spent += processorTime(b, pid) - before
				u.Close()
			}
			b.ReportMetric(float64(spent.Microseconds())/float64(b.N*lines), "cpu-µs/line")
		})
	}
}

func processorTime(b *testing.B, pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	if len(threads) == 0 {
		b.Skip("it takes Linux to read another process's time")
	}
	for _, path := range threads {
		var spent time.Duration
		stat, _ := os.ReadFile(path)
		if _, err := fmt.Sscan(string(stat), &spent); err != nil {
			b.Fatal(err)
		}
		total += spent
	}
	return total
}
