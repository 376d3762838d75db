package forge_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/forge/internal/stdlib"
	"github.com/mentask-go/mentask/tools"
)

// withModules lends the agent this machine's module cache, if it has a toolchain.
func (a *agent) withModules() *agent {
	a.Helper()
	if a.env["PATH"] != "" {
		out, err := exec.Command("go", "env", "GOMODCACHE").Output()
		must(a, err)
		a.env["GOMODCACHE"] = strings.TrimSpace(string(out))
	}
	return a
}

func TestLibrariesInBothEngines(t *testing.T) {
	plugin, err := os.ReadFile("testdata/libraries/tool.go")
	must(t, err)
	want := []string{
		"jobs:\n    a:\n        needs: [b]\n        x: 1\n    b:\n        needs: [c, d]\n", "true",
		"2 5", "{{flask 2024-05-06}}",
		"/x one", "y two",
		"<h2>Title</h2>\n<p><del>old</del></p>\n",
		"[a/b/c.py] <nil>", "--- a\n+++ b\n@@ -1 +1 @@\n-x\n+y\n", "x.org/y@v1.10.0 1",
		"ADA {42 true} {0 false}", "1",
	}
	inBothEngines(t, func(a *agent, engine string) {
		a.withModules().needsKernel()
		for range 2 { // the second call must not find the first one's SQL function
			o := a.run(engine, string(plugin), "")
			var got []string
			if err := json.Unmarshal(o.Result, &got); err != nil || !slices.Equal(got, want) {
				a.Fatalf("%s\ngot  %q\nwant %q", o.Message, got, want)
			}
		}
	})
}

// query runs in.S on data.db, and returns the first column of its first row.
func query(allow string) string {
	return strings.Replace(source("query", allow, "database/sql modernc.org/sqlite", `db, err := sql.Open("sqlite", "data.db")
if err != nil {
	return nil, err
}
defer db.Close()
var out any
if err := db.QueryRow(in.S).Scan(&out); err != sql.ErrNoRows {
	return out, err
}
return "done", nil`), `"modernc`, `_ "modernc`, 1)
}

func makeDatabase(t testing.TB, path string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.Exec("CREATE TABLE t (n); INSERT INTO t VALUES (7)")
	must(t, err)
	must(t, db.Close())
}

func TestSQLiteIsConfinedLikeAnyFile(t *testing.T) {
	inBothEngines(t, func(a *agent, engine string) {
		a.withModules().needsKernel()
		outside := filepath.Join(a.dirs.Home, "outside.db")
		must(a, os.MkdirAll(a.dirs.Home, 0o755))
		makeDatabase(a, outside)
		makeDatabase(a, filepath.Join(a.dirs.Workspace, "data.db"))
		input := func(statement string) string { return fmt.Sprintf(`{"s": %q}`, statement) }

		a.stops(a.run(engine, query(""), input("SELECT 1")), "check", "//mentask:allow read")
		a.returns(a.run(engine, query("read"), input("SELECT n FROM t")), "7")
		a.stops(a.run(engine, query("read"), input("DELETE FROM t")), "run", "readonly")
		a.stops(a.run(engine, query("read"), input("VACUUM INTO 'copy.db'")), "run", "unable to open")
		// This sort outgrows SQLite's cache, and there is no temp folder to spill to.
		sort := "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM c LIMIT 5000) SELECT i, randomblob(1000) b FROM c ORDER BY -i"
		a.returns(a.run(engine, query("read"), input("SELECT group_concat(i) LIKE '5000,%' AND min(b) NOT NULL FROM ("+sort+")")), "1")

		a.returns(a.run(engine, query("write"), input("UPDATE t SET n = 8 RETURNING n")), "8")
		a.stops(a.run(engine, query("write"), input("ATTACH '"+outside+"' AS o; SELECT n FROM o.t")), "run", "unable to open")
	})
}

func TestTheModelIsToldHowToReadADatabaseInWALMode(t *testing.T) {
	a := newAgent(t).needsKernel()
	makeDatabase(a, filepath.Join(a.dirs.Workspace, "data.db"))
	run := func(code, statement string) tools.Result {
		return a.call("run_go", map[string]any{"source": code, "input": map[string]any{"s": statement}})
	}
	a.gives(run(query("write"), "PRAGMA journal_mode = WAL"), "wal")
	a.fails(run(query("read"), "SELECT n FROM t"), "file:NAME?immutable=1")
	a.gives(run(strings.Replace(query("read"), "data.db", "file:data.db?immutable=1", 1), "SELECT n FROM t"), "7")
}

func TestWithoutItsModulesAPluginStaysInterpreted(t *testing.T) {
	a := newAgent(t).withToolchain()
	a.env["GOMODCACHE"] = t.TempDir()
	a.ok(a.forge("valid", source("valid", "", "golang.org/x/mod/semver", `return semver.IsValid("v1"), nil`), `[{"want": true}]`))
	a.stops(a.Run(context.Background(), "valid", runOptions("native", "")), "unsupported", "go mod download golang.org/x/mod@v")
	if engine := a.engineOf("valid"); engine != "yaegi" || len(a.noticed) > 0 {
		t.Errorf("it runs in %s, after %d notices", engine, len(a.noticed))
	}
}

func TestTheModelIsToldWhatItMayImport(t *testing.T) {
	a := newAgent(t)
	res := a.forge("x", source("x", "", "github.com/mattn/go-sqlite3", "return 0, nil"), `[{"want": 0}]`)
	problem, _, _ := strings.Cut(res.Content, "\n")
	a.contains(problem, "cannot import", stdlib.Libraries)
	for path := range strings.SplitSeq(stdlib.Libraries, ", ") {
		if !stdlib.Linked(path) {
			t.Errorf("%s is named, but is not in the interpreter", path)
		}
	}
}
