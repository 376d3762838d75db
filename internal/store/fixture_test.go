package store

import (
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/mentask-go/mentask/llm"
)

var makeFixture = flag.Bool("make-fixture", false, "write this schema version's database to testdata; never replace a released one")

func fixturePath(n int) string { return fmt.Sprintf("testdata/v%d.db", n) }

func fixtureJob() Job {
	return Job{
		ID: 1, Family: 1, Principal: "ada", Conversation: "plum", Started: time.UnixMicro(1_767_323_045_000_000), Prompt: "count the pears",
		Call: Call{"run_go", []byte(`{"a":1}`)}, Plugin: Call{"tally", []byte(`{"b":2}`)},
		Used: "tally", Alone: true, Teaches: true, Routine: "count the {fruit}", Good: true, Tokens: 70,
	}
}

// checkVersion2 reads what version 2 added to the schema, and the shapes, of which
// the fixture of version 1 has none.
func checkVersion2(t *testing.T, s *Store) {
	ctx := t.Context()
	if got := must(s.JobsWith(ctx, "ada", []string{"pears"})); !reflect.DeepEqual(got, []Job{fixtureJob()}) {
		t.Errorf("jobs %+v", got)
	}
	got := fmt.Sprintln(must(s.Find(ctx, "plum")).Principal, must(s.Record(ctx, "tally")), must(s.Savings(ctx))[0].Made, must(s.Recurs("shape", "third")))
	if want := "ada {abc 2 5 1} 300 true\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func writeFixture(t *testing.T) {
	path := tempPath(t)
	s := open(t, Options{Path: path, Workspace: "/orchard"})
	s.now = func() time.Time { return time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC) }
	check(s.Append(t.Context(), "pear", exchange()...))
	must(s.Search(t.Context(), "pear", Filter{})) // so that the index is partly filled
	check(s.Append(t.Context(), "plum", llm.Message{Role: llm.System, Text: "old"}, user("damson")))
	check(s.Append(t.Context(), "plum", llm.Message{Role: llm.System, Text: "new"}, llm.Message{Role: llm.User, Text: "damson", Carried: true}))
	check(s.SetState(t.Context(), "pear", "plan", "prune"))
	check(s.RecordUsage(t.Context(), "pear", "compat:m", llm.Usage{Input: 10, Cached: 4, Output: 2, Cost: new(0.5)}))
	s.CountCall("tally", true, time.Second)
	must(s.Recurs("shape", "first"))
	must(s.Recurs("shape", "second"))
	check(s.SetPrincipal(t.Context(), "plum", "ada"))
	check(s.AddJob(fixtureJob(), []string{"pears"}))
	check(s.AddForgingCost("tally", 300))
	check(s.AddRecord("tally", Record{Version: "abc", Examples: 2, Runs: 5, Failures: 1}))
	check(s.Close())
	check(os.MkdirAll("testdata", 0o755))
	check(os.WriteFile(fixturePath(version), must(os.ReadFile(path)), 0o644))
}

// columns lists every table's columns, and the names of the indexes.
func columns(t *testing.T, s *Store) []string {
	return must(collect(t.Context(), s, func(r *sql.Rows) (text string, err error) {
		err = r.Scan(&text)
		return text, err
	},
		`SELECT concat_ws(' ', m.name, c.name, c.type) FROM sqlite_schema m LEFT JOIN pragma_table_info(m.name) c ORDER BY 1`))
}

func TestEveryEarlierDatabaseOpens(t *testing.T) {
	if *makeFixture {
		writeFixture(t)
	}
	for n := 1; n <= version; n++ {
		path := filepath.Join(t.TempDir(), "mentask.db")
		check(os.WriteFile(path, must(os.ReadFile(fixturePath(n))), 0o600))
		s, ctx := open(t, Options{Path: path, Workspace: "/orchard", Notify: func(text string) { t.Error(text) }}), t.Context()

		if got, want := columns(t, s), columns(t, open(t, Options{})); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("version %d migrates to another schema than a new database has; change the schema in a new migration\n%q\n%q", n, got, want)
		}
		if got := must(s.Load(ctx, "pear")); !reflect.DeepEqual(got, exchange()) {
			t.Errorf("version %d: messages %+v", n, got)
		}
		check(s.Append(ctx, "plum", user("greengage")))
		got := fmt.Sprint(texts(must(s.Load(ctx, "plum"))), must(s.State(ctx, "pear", "plan")),
			*must(s.ConversationUsage(ctx, "pear")).Cost, must(s.ToolCounts(ctx))["tally"].Failures,
			must(s.Search(ctx, "quince", Filter{}))[0].Title, must(s.Search(ctx, "damson", Filter{}))[0].Messages)
		if want := fmt.Sprint([]string{"new", "damson", "greengage"}, "prune", 0.5, 1, "prune the pear tree", 2); got != want {
			t.Errorf("version %d: got %s, want %s", n, got, want)
		}
		if n >= 2 {
			checkVersion2(t, s)
		}
	}
}
