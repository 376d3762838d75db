package classifier

import (
	"os"
	"strings"
	"testing"
)

type sample struct{ level, prompt string }

// samples reads lines of a level, a tab and a prompt in which \n is a line break.
func samples(t testing.TB, name string) (all []sample) {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		level, prompt, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		all = append(all, sample{level, strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(prompt)})
	}
	return all
}

func TestClearCases(t *testing.T) {
	for _, s := range samples(t, "clear.tsv") {
		if got := Classify(s.prompt, ""); got.Level != s.level {
			t.Errorf("%q: got %+v, want %s", s.prompt, got, s.level)
		}
	}
}

func TestGoingOnKeepsTheLevel(t *testing.T) {
	for _, prompt := range []string{"go on", "Continue.", "ok, keep going please", "继续"} {
		for _, last := range []string{"L0", "L1", "L3"} {
			if got := Classify(prompt, last).Level; got != last {
				t.Errorf("%q after %s: got %s", prompt, last, got)
			}
		}
	}
	if got := Classify("yes, do it", "L0").Level; got != "L2" {
		t.Errorf("consent to a proposal is %s", got)
	}
	if got := Classify("the thing with the stuff", "L0"); got.Level != "L2" || !got.Unsure {
		t.Errorf("with no cue: %+v", got)
	}
}

func FuzzClassify(f *testing.F) {
	for _, s := range samples(f, "clear.tsv") {
		f.Add(s.prompt)
	}
	f.Add("\xff?```\n\r. ")
	f.Fuzz(func(t *testing.T, prompt string) {
		if got := Classify(prompt, ""); got.Level < "L0" || got.Level > "L3" || got.Reason == "" {
			t.Errorf("got %+v", got)
		}
	})
}

func BenchmarkClassify(b *testing.B) {
	for name, prompt := range map[string]string{
		"usual": "could you add pagination to the orders endpoint and cover it with tests?",
		"1MB":   strings.Repeat("Some words, and a few more words. ", 30_000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Classify(prompt, "")
			}
		})
	}
}
