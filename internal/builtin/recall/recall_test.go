package recall

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/store"
)

func openStore(t testing.TB, file string) *store.Store {
	db, err := store.Open(store.Options{Workspace: "/w", Path: file})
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

// labelled is a prompt with the earlier one that it repeats, or that it only resembles.
type labelled struct{ text, repeats, resembles string }

// readSet returns a history of a set's earlier prompts, and its other prompts.
// testdata/README.md has the format.
func readSet(t *testing.T, name string) (db *store.Store, prompts []labelled) {
	db, earlier := openStore(t, ""), ""
	for _, line := range lines(t, name) {
		switch mark, prompt, _ := strings.Cut(line, " "); mark {
		case "=":
			earlier = prompt
			record(t, db, "owner", "c", prompt)
		case "+":
			prompts = append(prompts, labelled{text: prompt, repeats: earlier})
		case "-":
			prompts = append(prompts, labelled{text: prompt, resembles: earlier})
		default:
			t.Fatalf("%s: %q has no mark", name, line)
		}
	}
	return db, prompts
}

// everydayPrompts are one of the classifier's sets. None is taken to repeat a job.
func everydayPrompts(t testing.TB, name string) (prompts []labelled) {
	for _, line := range lines(t, "../../../classifier/testdata/"+name) {
		_, text, _ := strings.Cut(line, "\t")
		prompts = append(prompts, labelled{text: text})
	}
	return prompts
}

// onOtherFiles returns the prompts that ask for another job on an earlier job's files,
// changed to ask it of the next files. The sets have few such prompts, so a scorer could
// do well on them by looking at names alone.
func onOtherFiles(prompts []labelled) (changed []labelled) {
	for _, p := range prompts {
		text := fold(p.text)
		for _, name := range read(p.resembles).names {
			next := path.Join(path.Dir(name), "further"+path.Ext(name))
			if i := strings.LastIndexAny(name, "0123456789"); i >= 0 {
				next = name[:i] + "77" + name[i+1:]
			}
			text = strings.ReplaceAll(text, name, next)
		}
		if text != fold(p.text) {
			changed = append(changed, labelled{text: text})
		}
	}
	return changed
}

// measure counts the repeats that recall their own job, and the other prompts that recall any.
func measure(t *testing.T, db *store.Store, prompts []labelled) (found, falseRecalls int) {
	repeats := 0
	for _, p := range prompts {
		got := recalled(t, db, "owner", p.text)
		repeats += count(p.repeats != "")
		found += count(p.repeats != "" && got == p.repeats)
		falseRecalls += count(p.repeats == "" && got != "")
		if got != p.repeats {
			t.Logf("%q recalls %q, want %q", p.text, got, p.repeats)
		}
	}
	t.Logf("found %d of %d; false recalls %d of %d", found, repeats, falseRecalls, len(prompts)-repeats)
	return found, falseRecalls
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
	others := everydayPrompts(b, "training.tsv")
	for i := range 10_000 {
		record(b, db, "owner", fmt.Sprint(i), others[random.IntN(len(others))].text)
	}
	for b.Loop() {
		if got := recalled(b, db, "owner", "Check which orders in orders-2026-09.csv have no matching payment in payments-2026-09.csv, and write a report"); got != wanted {
			b.Fatalf("recalled %q", got)
		}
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

func TestATurnInTheSameWordsWins(t *testing.T) {
	const wanted = "Sum up the amounts of orders-09.csv"
	db := openStore(t, "")
	record(t, db, "owner", "c", wanted)
	record(t, db, "owner", "c", "Total the amounts in orders-08.csv into total-08.txt")
	if got := recalled(t, db, "owner", "Sum up the amounts of orders-10.csv"); got != wanted {
		t.Errorf("recalled %q", got)
	}
}

func TestAnOldTurnIsFoundByItsFilesName(t *testing.T) {
	const wanted = "Reconcile orders-08.csv against payments-08.csv"
	db := openStore(t, "")
	record(t, db, "owner", "c", wanted)
	for range 2 * limits.RecallPostings {
		record(t, db, "owner", "c", "Fix the code that reconciles orders and payments from CSV")
	}
	if got := recalled(t, db, "owner", "Reconcile orders-09.csv against payments-09.csv"); got != wanted {
		t.Errorf("recalled %q", got)
	}
}

// docs/benchmarks.md reports these figures. The first set is held to the aim: 85 found
// and under 2 false, of 100 each. The other bounds only catch a decline.
func TestHeldOutPairs(t *testing.T) {
	for _, set := range []struct {
		name                  string
		leastFound, mostFalse int
	}{{"complete-1", 85, 1}, {"complete-2", 85, 1}, {"casual", 40, 5}, {"terse", 40, 5}} {
		db, prompts := readSet(t, "testdata/"+set.name+".txt")
		if found, falseRecalls := measure(t, db, prompts); found < set.leastFound || falseRecalls > set.mostFalse {
			t.Errorf("%s: found %d, and falsely recalled %d", set.name, found, falseRecalls)
		}
	}
}

func TestHeldOutOtherPrompts(t *testing.T) {
	db, prompts := readSet(t, "testdata/complete-1.txt")
	everyday := everydayPrompts(t, "held-out.tsv")
	if _, falseRecalls := measure(t, db, everyday); falseRecalls*100 >= 2*len(everyday) {
		t.Errorf("%d of %d everyday prompts recall a job", falseRecalls, len(everyday))
	}
	moved := onOtherFiles(prompts)
	if _, falseRecalls := measure(t, db, moved); falseRecalls*3 > len(moved) {
		t.Errorf("%d of %d other jobs on the next files recall a job", falseRecalls, len(moved))
	}
}
