package shelltool

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

func (r result) saved() string {
	r.tb.Helper()
	data, err := os.ReadFile(regexp.MustCompile(`/\S+\.txt`).FindString(r.Content))
	if err != nil {
		r.tb.Fatalf("%v in %.200q", err, r.Content)
	}
	return string(data)
}

func TestLongOutputIsSaved(t *testing.T) {
	everywhere(t, func(f *fixture) {
		res := f.run("seq 1 200000; echo LAST-LINE; exit 4").failed("1\n2\n3\n", "200000\nLAST-LINE\n[exit code 4]", "whole output is in "+f.Dirs.Output())
		if len(res.Content) > limits.OutputHead+limits.OutputTail+500 {
			f.Errorf("the result has %d bytes", len(res.Content))
		}
		if saved := res.saved(); strings.Count(saved, "\n") != 200001 || !strings.Contains(saved, "\n123456\n") {
			f.Errorf("the saved output has %d lines", strings.Count(saved, "\n"))
		}
	})
}

func TestShortOutputWritesNoFile(t *testing.T) {
	f := newFixture(t, outside)
	f.run("seq 1 5000").ok("\n2500\n")
	if _, err := os.Stat(f.Dirs.Output()); err == nil {
		t.Error("the output folder was made")
	}
}

func TestEndlessJobIsCapped(t *testing.T) {
	f := newFixture(t, outside)
	f.shell.saveLimit = 100_000
	res := f.start("yes plum").ok()
	for !strings.Contains(res.Content, "the first 100000 bytes") && !t.Failed() {
		res = f.call("job", args{"action": "wait", "timeout": 0.05}).ok()
	}
	f.job("stop", 1).ok()
	if n := len(res.saved()); n != 100_000 {
		t.Errorf("the file has %d bytes", n)
	}
}

func TestOutputThatCannotBeSaved(t *testing.T) {
	f := newFixture(t, outside)
	f.write("../home/.cache", "a file in the way")
	f.run("seq 1 200000").ok("could not be saved", "200000\n")
}

// No cut, wherever it falls, may leave a part of a secret.
func TestCutsLeaveNoPartOfASecret(t *testing.T) {
	f := newFixture(t, outside)
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		r, w, err := os.Pipe()
		f.must(err)
		o := newOutput(r, &saver{dir: f.Dirs.Output(), limit: 1 << 20, scrub: f.shell.opts.Scrub})
		separator := []string{"", " ", "\n"}[random.IntN(3)]
		text := strings.Repeat(".", random.IntN(16)) + strings.Repeat(key+separator, 8000) + strings.Repeat(".", random.IntN(16))
		var live string
		for rest := text; rest != ""; {
			n := min(len(rest), 1+random.IntN(20_000))
			o.add([]byte(rest[:n]))
			rest, live = rest[n:], live+o.progress()
		}
		w.Close()
		o.follow()
		res := result{tb: t}
		res.Content = o.take()
		if res.saved() != f.shell.opts.Scrub(text) {
			t.Fatal("the saved output is not the scrubbed whole")
		}
		shown := regexp.MustCompile(`\[….*…\]`).ReplaceAllString(res.Content, "") + live
		if part := regexp.MustCompile(`.{0,20}(fak|[147]).{0,20}`).FindString(shown); part != "" {
			t.Fatalf("a part is left: %q", part)
		}
	}
}

func TestOutputIsShownWhileItRuns(t *testing.T) {
	everywhere(t, func(f *fixture) {
		var live string
		f.onOutput = func(text string) {
			live += text
			f.write("seen", "")
		}
		f.run(`printf 'one fake-ott'; until [ -e seen ]; do sleep 0.01; done; echo er-4417 two`).ok("two").lacks("fake")
		if !strings.HasPrefix(live, "one ") || strings.Contains(live, "fake") {
			f.Errorf("live output = %q", live)
		}
	})
}

func TestOldOutputIsPruned(t *testing.T) {
	f := newFixture(t, outside)
	f.must(os.MkdirAll(f.Dirs.Output(), 0o700))
	for name, age := range map[string]time.Duration{"new": time.Minute, "large": time.Hour, "old": 2 * limits.SavedOutputAge} {
		path := filepath.Join(f.Dirs.Output(), name)
		f.must(os.WriteFile(path, nil, 0o600))
		if name == "large" {
			f.must(os.Truncate(path, limits.SavedOutputTotal+1))
		}
		f.must(os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
	}
	prune(f.Dirs.Output())
	if left, _ := os.ReadDir(f.Dirs.Output()); len(left) != 1 || left[0].Name() != "new" {
		t.Errorf("left: %v", left)
	}
}

func BenchmarkHugeOutput(b *testing.B) {
	f := newFixture(b, outside)
	f.run("true").ok()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		f.run("yes plum | head -c 200000000; echo LAST-LINE").ok("LAST-LINE")
	}
	runtime.ReadMemStats(&after)
	b.ReportMetric(float64(after.Sys-before.Sys)/1e6, "MB-added")
}

// Deleting a conversation finds the output that an earlier version saved by these names.
func TestTheNamesOfSavedOutput(t *testing.T) {
	if got := OwnerOf("plum"); got != "0467255695-" {
		t.Errorf("the owner is %q", got)
	}
	if !HasOwner("0467255695-123.txt") || HasOwner("123.txt") {
		t.Error("a name with an owner is not told from one without")
	}
}
