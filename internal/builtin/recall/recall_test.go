package recall

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/store"
)

func openStore(t testing.TB, path string) *store.Store {
	db, err := store.Open(store.Options{Workspace: "/w", Path: path})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func record(t testing.TB, db *store.Store, principal, conversation, prompt string) {
	job := store.Job{Principal: principal, Conversation: conversation, Prompt: prompt, Started: time.Now(), Good: true, Call: store.Call{Tool: Command, Input: []byte("{}")}}
	if err := Record(db, job); err != nil {
		t.Fatal(err)
	}
}

func recalled(t testing.TB, db *store.Store, principal, prompt string) string {
	job, _, err := Find(t.Context(), db, principal, prompt, func(store.Job) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	return job.Prompt
}

func lines(t testing.TB, name string) []string {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

// measure puts all earlier prompts of a set into one history, and asks with the
// others. Any recall for a "-" prompt is false, whichever turn it names.
func measure(t *testing.T, name string) (db *store.Store, found, falselyRecalled float64) {
	db, set := openStore(t, ""), lines(t, name)
	for _, line := range set {
		if line[0] == '=' {
			record(t, db, "owner", "c", line[2:])
		}
	}
	var earlier string
	all, right := map[byte]float64{}, map[byte]float64{}
	for _, line := range set {
		switch kind, prompt := line[0], line[2:]; kind {
		case '=':
			earlier = prompt
		case '+', '-':
			all[kind]++
			if got := recalled(t, db, "owner", prompt); kind == '+' && got == earlier || kind == '-' && got == "" {
				right[kind]++
			} else {
				t.Logf("%s (%.2f) recalls %q", line, read(prompt).resemblance(read(earlier)), got)
			}
		}
	}
	t.Logf("found %v of %v; false recalls %v of %v", right['+'], all['+'], all['-']-right['-'], all['-'])
	return db, right['+'] / all['+'], 1 - right['-']/all['-']
}

func TestTuningPairs(t *testing.T) {
	db, found, wrong := measure(t, "testdata/tuning.txt")
	if ordinary := falseAmong(t, db, "training.tsv"); found < 0.85 || wrong >= 0.02 || ordinary >= 0.02 {
		t.Errorf("found %.3f, false %.3f, of ordinary prompts %.3f", found, wrong, ordinary)
	}
}

// falseAmong returns the share of the classifier's everyday prompts that recall something.
func falseAmong(t *testing.T, db *store.Store, name string) float64 {
	set, wrong := lines(t, "../../../classifier/testdata/"+name), 0
	for _, line := range set {
		if got := recalled(t, db, "owner", line[3:]); got != "" {
			wrong++
			t.Logf("%q recalls %q", line[3:], got)
		}
	}
	t.Logf("ordinary prompts: %d of %d recall something", wrong, len(set))
	return float64(wrong) / float64(len(set))
}

func TestOnlyGoodTurnsOfThePrincipalAreRecalled(t *testing.T) {
	const prompt = "count the words in notes.txt"
	db, start := openStore(t, ""), time.Now()
	record(t, db, "ada", "c", prompt)
	if recalled(t, db, "bob", prompt) != "" || recalled(t, db, "ada", prompt) == "" {
		t.Error("the turn is not its principal's alone")
	}
	for _, good := range []bool{false, true} {
		if err := db.SetJobsGood("c", start, time.Now(), good); err != nil {
			t.Fatal(err)
		}
		if got := recalled(t, db, "ada", prompt) != ""; got != good {
			t.Errorf("good is %t, recalled %t", good, got)
		}
	}
}

func BenchmarkFindAmong10000(b *testing.B) {
	db, random := openStore(b, b.TempDir()+"/db"), rand.New(rand.NewPCG(1, 2))
	const wanted = "Reconcile orders-2026-08.csv against payments-2026-08.csv and list the orders whose amounts don't match"
	record(b, db, "owner", "first", wanted)
	others := lines(b, "../../../classifier/testdata/training.tsv")
	for i := range 10_000 {
		record(b, db, "owner", fmt.Sprint(i), others[random.IntN(len(others))][3:])
	}
	for b.Loop() {
		if got := recalled(b, db, "owner", "Check which orders in orders-2026-09.csv have no matching payment in payments-2026-09.csv, and write a report"); got != wanted {
			b.Fatalf("recalled %q", got)
		}
	}
}

// docs/benchmarks.md reports these figures. The bounds only catch a decline.
func TestHeldOutPairs(t *testing.T) {
	db, found, wrong := measure(t, "testdata/held-out.txt")
	if ordinary := falseAmong(t, db, "held-out.tsv"); found < 0.85 || wrong >= 0.02 || ordinary >= 0.02 {
		t.Errorf("found %.3f, false %.3f, of ordinary prompts %.3f", found, wrong, ordinary)
	}
}

// These pairs miss the aim of under 2% false recalls. The bounds only catch a decline.
func TestHeldOutIndependentPairs(t *testing.T) {
	if _, found, wrong := measure(t, "testdata/independent.txt"); found < 0.8 || wrong >= 0.055 {
		t.Errorf("found %.3f, false %.3f", found, wrong)
	}
}

func TestAnotherJobOnTheNextFileIsNotRecalled(t *testing.T) {
	db := openStore(t, "")
	record(t, db, "owner", "c", "List the 404s in w3.log")
	for prompt, want := range map[string]bool{
		"Capitalise the initials in w1.log": false, "Count lines of w1.log": false,
		"The same for w4.log": true, "List the 404s in w4.log": true,
	} {
		if got := recalled(t, db, "owner", prompt) != ""; got != want {
			t.Errorf("%q is recalled: %t", prompt, got)
		}
	}
}
