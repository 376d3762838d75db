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

func TestAListOfOrdersIsNoSmallJob(t *testing.T) {
	for prompt, want := range map[string]string{
		"Branch, commit, install, start the server and smoke-test it":         "L2",
		"pull, rebase on main, run the tests, bump the version, tag and push": "L2",
		"commit and push":                         "L1",
		"delete a.txt, b.txt, c.txt and notes.md": "L1",
	} {
		if got := Classify(prompt, ""); got.Level != want {
			t.Errorf("%q: got %+v, want %s", prompt, got, want)
		}
	}
}

func TestApprovalContinues(t *testing.T) {
	for prompt, want := range map[string]bool{
		"approved, go on": true, "Looks good. Go ahead with the migration of the whole backend": true, "ok, continue": true,
		"continue with step 3": true, "Approved. Carry out the plan.": true,
		"migrate the whole backend to Postgres": false, "next, add a login page": false, "go to main.go and rename x": false, "yes, but why is it slow?": false,
	} {
		if got := Classify(prompt, "L3"); got.Continues != want || Classify(prompt, "").Continues {
			t.Errorf("%q: got %+v", prompt, got)
		}
	}
}
