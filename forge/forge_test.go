package forge_test

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/trust"
)

const twoIsFour = `[{"input": {"n": 2}, "want": 4}]`

func TestForgeCallAndReuse(t *testing.T) {
	a := newAgent(t)
	count := source("count", "read", "bytes os", "data, err := os.ReadFile(in.S)\nreturn bytes.Count(data, []byte{10}), err")
	res := a.forge("count", count, `[{"input": {"s": "d/a.txt"}, "files": {"d/a.txt": "x\ny\n"}, "want": 2},
		{"input": {"s": "d/a.txt"}, "want_error": "no such file"}]`)
	a.ok(res, "Forged count", "call_tool", `"properties"`)
	a.contains(res.Diff, "+++ b/.mentask/plugins/count/tool.go", "+++ b/.mentask/plugins/count/examples.json")

	var stages []string
	for _, e := range a.events {
		if e.Type == event.Progress && e.Kind == "stage" {
			stages = append(stages, e.Name)
		}
	}
	if want := []string{"parse", "types", "capabilities", "examples", "loaded"}; !slices.Equal(stages, want) {
		t.Errorf("stages are %q, want %q", stages, want)
	}
	if a.exists("d") {
		t.Error("an example's file is in the workspace")
	}

	a.write("poem.txt", "a\nb\nc\n")
	a.gives(a.call("call_tool", `{"name": "count", "arguments": {"s": "poem.txt"}}`), "3")
	a.gives(a.restart().call("count", `{"s": "poem.txt"}`), "3")
}

func TestRejectionsSaveNothing(t *testing.T) {
	a := newAgent(t)
	for _, tc := range []struct{ why, name, source, examples, want string }{
		{"syntax", "x", source("x", "", "", "return (, nil"), twoIsFour, "tool.go:10:9: expected operand"},
		{"types", "x", source("x", "", "", "return y, nil"), twoIsFour, "tool.go:10:8: undefined: y\n   10 | return y, nil"},
		{"capability", "x", source("x", "", "os", "return os.ReadFile(in.S)"), twoIsFour, "//mentask:allow read"},
		{"other name", "y", times("x", 2), twoIsFour, "write: package y"},
		{"path as name", "../x", times("x", 2), twoIsFour, "cannot be a tool's name"},
		{"core name", "read_file", times("read_file", 2), twoIsFour, "no plugin can replace"},
		{"no comment", "x", strings.TrimPrefix(times("x", 2), "// Tool x.\n"), twoIsFour, "no package comment"},
		{"no examples", "x", times("x", 2), `[]`, "there are no examples"},
		{"misspelt want", "x", times("x", 2), `[{"input": {}, "expected": 1}]`, `unknown key "expected"`},
		{"file outside", "x", times("x", 2), `[{"files": {"../a": ""}, "want": 0}]`, "outside the scratch folder"},
		{"wrong answer", "x", times("x", 3), twoIsFour, `example 1 failed, with input {"n":2}: got 6, want 4`},
		{"only errors", "x", source("x", "read", "os", "return os.ReadFile(in.S)"), `[{"want_error": "no such file"}]`, "add one that succeeds"},
		{"no error", "x", times("x", 2), `[{"want": 0}, {"want_error": "boom"}]`, `want an error containing "boom"`},
		{"bad input", "x", times("x", 2), `[{"input": {"m": 2}, "want": 0}]`, `there is no argument "m"`},
		{"panic", "x", source("x", "", "", "return []int{}[in.N], nil"), twoIsFour, "index out of range"},
		{"too large", "x", times("x", 2) + strings.Repeat("// padding\n", 100_000), twoIsFour, "source size limit of 1 MB"},
	} {
		res := a.forge(tc.name, tc.source, tc.examples)
		if !res.IsError || !strings.Contains(res.Content, tc.want) || !strings.Contains(res.Content, "Nothing was saved") {
			t.Errorf("%s: want an error with %q, got: %s", tc.why, tc.want, res.Content)
		}
		for why, part := range map[string]string{"syntax": "The plugin format", "capability": "lists what a plugin may do", "no examples": "empty scratch folder", "": "A hook is"} {
			if strings.Contains(res.Content, part) != (tc.why == why) {
				t.Errorf("%s: the guide's part %q belongs with the first error that it bears on, and no other", tc.why, part)
			}
		}
		if a.exists(".mentask") {
			t.Fatalf("%s: something was saved", tc.why)
		}
	}
}

// The guide and the short description are all that a model knows of the format.
func TestTheGuidesPluginForges(t *testing.T) {
	a := newAgent(t)
	guide := a.call("run_go", `{"source": "?"}`).Content + a.forge("x", times("x", 2), `[]`).Content
	between := func(from, to string) string { return guide[strings.Index(guide, from):strings.Index(guide, to)] }
	a.ok(a.forge("count_lines", "```go\n"+between("// Counts", "- The package name")+"```", between(`[{"input": {"path"`, `"want" is the whole`)))
}

func TestUpdateMustPassEarlierExamples(t *testing.T) {
	a := newAgent(t)
	a.ok(a.forge("scale", times("scale", 2), twoIsFour))
	a.write(".mentask/plugins/scale/NOTES.md", "mine")
	triple := `[{"input": {"n": 1}, "want": 3}]`
	a.fails(a.forge("scale", times("scale", 3), triple), "earlier example 1 failed", "replace_examples")
	a.gives(a.call("scale", `{"n": 5}`), "10")

	a.ok(a.forge("scale", source("scale", "", "", "return in.N + in.N, nil"), `[{"want": 4.0, "input": {"n": 2}}, {"want": 0}]`), "Updated scale; examples passed: 2")
	a.ok(a.call("forge_plugin", map[string]any{"name": "scale", "source": times("scale", 3), "examples": json.RawMessage(triple), "replace_examples": true}), "passed: 1")
	a.gives(a.call("scale", `{"n": 5}`), "15")
	if !a.exists(".mentask/plugins/scale/NOTES.md") {
		t.Error("an update lost the user's file")
	}
}

func TestHistoryAndRollback(t *testing.T) {
	a := newAgent(t)
	for _, factor := range []string{"2", "3", "4"} {
		a.ok(a.forge("scale", source("scale", "write", "", "return in.N * "+factor+", nil"), `[{"want": 0}]`))
	}
	history, err := a.History("scale")
	if err != nil || len(history) != 3 || history[2].Status != "loaded" || history[0].Status != "" || history[0].Version != 1 {
		t.Fatalf("history is %+v, %v", history, err)
	}
	rollback := func(to, want int) {
		t.Helper()
		if got, err := a.Rollback("scale", to); got != want || err != nil {
			t.Fatalf("rolled back to %d (%v), want %d", got, err, want)
		}
	}
	rollback(0, 2)
	a.gives(a.call("scale", `{"n": 1}`), "3")
	rollback(0, 1)
	if _, err := a.Rollback("scale", 0); err == nil {
		t.Error("rolled back past the first version")
	}

	// A version that nobody approved is kept, but does not come back approved.
	a.write(".mentask/plugins/scale/tool.go", source("scale", "write", "", "return -1, nil"))
	rollback(3, 3)
	a.gives(a.call("scale", `{"n": 1}`), "4")
	rollback(4, 4)
	a.statuses("scale workspace changed")

	must(t, a.Remove("scale"))
	a.statuses()
	rollback(1, 1)
	a.gives(a.call("scale", `{"n": 1}`), "2")
}

func TestDisablePromoteAndHide(t *testing.T) {
	a := newAgent(t)
	a.ok(a.forge("scale", times("scale", 2), twoIsFour))
	must(t, a.Enable("scale", false))
	a.statuses("scale workspace disabled")
	a.fails(a.restart().call("scale", `{}`), "disabled")
	a.fails(a.forge("scale", times("scale", 2), twoIsFour), "disabled")
	must(t, a.Enable("scale", true))

	must(t, a.Promote("scale"))
	a.statuses("scale global loaded")
	a.write(".mentask/plugins/scale.go", times("scale", 7))
	a.approveAll()
	a.statuses("scale workspace loaded")
	a.gives(a.call("scale", `{"n": 1}`), "7")

	// An untrusted folder hides nothing, and has nothing to promote.
	must(t, a.store.Revoke())
	a.gives(a.call("scale", `{"n": 1}`), "2")
	if err := a.Promote("scale"); err == nil {
		t.Error("promoted a plugin of an untrusted folder")
	}
}

func TestFailingCallShowsTheLineAndOffersAnExample(t *testing.T) {
	a := newAgent(t)
	body := "if in.N < 0 {\nreturn nil, fmt.Errorf(\"%d is below zero\", in.N)\n}\nreturn 8 / in.N, nil"
	a.ok(a.forge("share", source("share", "", "fmt", body), twoIsFour))
	a.fails(a.call("share", `{"n": -1}`), "-1 is below zero", "11 | return nil, fmt.Errorf(", `{"input":{"n":-1},"want":…}`)
	a.fails(a.call("share", `{"n": 0}`), "divide by zero", "13 | return 8 / in.N, nil", ".mentask/plugins/share/tool.go")
}

func TestAnExistingToolIsPointedOutOnce(t *testing.T) {
	a := newAgent(t).needsKernel()
	described := func(name, text string, factor int) string {
		return strings.Replace(times(name, factor), "Tool "+name+".", text, 1)
	}
	a.ok(a.forge("double", described("double", "Doubles a whole number.", 2), twoIsFour))
	// Whoever forged the first has not overlooked it.
	a.ok(a.forge("double_too", described("double_too", "Doubles a whole number.", 2), twoIsFour), "Similar tools that exist already: double")
	must(t, a.Remove("double_too"))
	a = a.restart()
	twice := described("double_number", "Returns the double of a number.", 2)
	a.fails(a.forge("double_number", twice, `[{"input": {"n": 5}, "want": 10}]`), "the tool double exists already", "Nothing was saved")
	a.ok(a.forge("double_number", twice, `[{"input": {"n": 5}, "want": 10}]`))
	// Sounding alike is no evidence.
	a.ok(a.forge("double_double", described("double_double", "Doubles a whole number twice.", 4), `[{"input": {"n": 1}, "want": 4}]`), "Similar tools that exist already: double")
}

func TestRunGoNeedsNoTrustAndSavesNothing(t *testing.T) {
	a := newAgent(t)
	must(t, a.store.Revoke())
	program := source("once", "", "fmt", "fmt.Println(\"working\")\nreturn \"<\" + in.S + \">\", nil")
	a.gives(a.call("run_go", map[string]any{"source": program, "input": map[string]any{"s": "a"}}), "<a>\n\nIt printed:\nworking\n")
	a.fails(a.call("run_go", map[string]any{"source": program, "input": map[string]any{"t": "a"}}), `there is no argument "t"`)
	a.fails(a.forge("once", program, `[{"want": "<>"}]`), "trusted folder")
	if a.exists(".mentask") {
		t.Error("something was saved")
	}
}

func TestAPathGivenToRunGoLeavesTheGuideForTheFirstProgram(t *testing.T) {
	a := newAgent(t)
	res := a.call("run_go", map[string]any{"source": "./greet.go"})
	if a.fails(res, "not a path"); strings.Contains(res.Content, "The plugin format") {
		t.Errorf("a path got the guide: %s", res.Content)
	}
	a.fails(a.call("run_go", map[string]any{"source": "package x; func"}), "The plugin format")
}

func TestCallsAreJudgedByCapabilities(t *testing.T) {
	a := newAgent(t).needsKernel()
	for _, tc := range []struct {
		mode  trust.Mode
		allow string
		runs  bool
	}{
		{trust.ReadOnly, "read", true}, {trust.ReadOnly, "write", false}, {trust.Manual, "write", false},
		{trust.Auto, "write exec", true}, {trust.Auto, "net", false}, {trust.Auto, "env=TERM", false},
	} {
		a.gate.SetMode(tc.mode)
		if res := a.call("run_go", map[string]any{"source": source("x", tc.allow, "", "return 1, nil")}); res.Refused == tc.runs || res.IsError == tc.runs {
			t.Errorf("%s in %s: %s", tc.allow, tc.mode, res.Content)
		}
	}
	a.fails(a.forge("x", source("x", "net", "", "return 1, nil"), `[{"want": 1}]`), "network")
}

func TestNewPluginPassesItsExamples(t *testing.T) {
	a := newAgent(t)
	path, err := a.Create("tally", false)
	must(t, err)
	outcomes := a.Test(context.Background(), path, forge.RunOptions{})
	if len(outcomes) != 2 || outcomes[0].Stage+outcomes[1].Stage != "" {
		t.Errorf("outcomes are %+v", outcomes)
	}
	if _, err := a.Create("tally", false); err == nil {
		t.Error("a plugin was overwritten")
	}
}

func TestExamplePluginsLoadAndPass(t *testing.T) {
	inBothEngines(t, func(a *agent, engine string) {
		must(a, os.CopyFS(a.dirs.Project("plugins"), os.DirFS("../.mentask-example/plugins")))
		a.approveAll()
		a.statuses("check_links workspace loaded", "check_workflows workspace loaded", "rename_word workspace loaded", "test_summary workspace loaded")
		for _, p := range a.List() {
			outcomes := a.Test(context.Background(), p.Name, forge.RunOptions{Engine: engine})
			if len(outcomes) < 2 {
				a.Errorf("%s has %d outcomes", p.Name, len(outcomes))
			}
			for i, o := range outcomes {
				if o.Stage != "" {
					a.Errorf("%s, example %d: %s", p.Name, i+1, o.Message)
				}
			}
		}
	})
}
