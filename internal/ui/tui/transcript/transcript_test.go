package transcript

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/tui/theme"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

type fixture struct {
	*Transcript
	now time.Time
}

func newFixture(width int) *fixture {
	f := &fixture{now: time.UnixMilli(0)}
	f.Transcript = &Transcript{Theme: theme.New(true), Width: width, Now: func() time.Time { return f.now }}
	return f
}

func (f *fixture) start(id, name, args string) {
	f.Event(announce(id, name, args))
}

// announce words a call as the registry does.
func announce(id, name, args string) event.Event {
	registry := tools.NewRegistry(tools.Options{})
	registry.Set("test", []tools.Tool{
		{Name: "run_shell_command", Title: "Run", Kind: "command", Subject: []string{"command"}},
		{Name: "read_file", Title: "Read", Kind: "read", Subject: []string{"path"}},
		{Name: "edit_file", Title: "Edit", Kind: "edit", Subject: []string{"path"}},
		{Name: "list_dir", Title: "List", Kind: "search", Subject: []string{"path"}},
		{Name: "forge_plugin", Title: "Forge", Kind: "forge", Subject: []string{"name"}},
		{Name: "delegate", Title: "Delegate", Kind: "delegate", Subject: []string{"task"}},
	}, nil)
	return registry.Describe(llm.Call{ID: id, Name: name, Arguments: json.RawMessage(args)})
}

func expect(t *testing.T, rows []string, want string) {
	t.Helper()
	if got := ansi.Strip(strings.Join(rows, "\n")); got != strings.TrimPrefix(want, "\n") {
		t.Errorf("got:\n%s\nwant:%s", got, want)
	}
}

func TestRunningCallShowsTimeAndTail(t *testing.T) {
	f := newFixture(60)
	f.start("1", "run_shell_command", `{"command":"make\nall"}`)
	for _, chunk := range []string{"1\n2\n3\n\x1b[", "31m4\x1b]0;x", "\a\n5"} {
		f.Event(event.Event{Type: event.Progress, ID: "1", Kind: "output", Text: chunk})
	}
	f.now = f.now.Add(3 * time.Second)
	expect(t, f.Live(), "\n⠋ Run make all  3s\n  │ 2\n  │ 3\n  │ 4\n  │ 5")
	expect(t, f.Take(), "")

	f.Event(event.Event{Type: event.ToolResult, ID: "1", Content: "1\n2\n3\n4\n5\n6"})
	expect(t, f.Live(), "")
	expect(t, f.Take(), "\n✓ Run make all  3s\n  │ 3\n  │ 4\n  │ 5\n  │ 6\n  ╰ 2 more lines · /artifacts 1")

	f.start("2", "run_shell_command", `{"command":"test"}`)
	f.Event(event.Event{Type: event.ToolResult, ID: "2", Content: "why\n2\n3\n4\n5\n6", IsError: true})
	expect(t, f.Take()[:3], "\n\n✗ Run test\n  │ why")
}

func TestEditShowsCompactDiff(t *testing.T) {
	f := newFixture(60)
	f.start("1", "edit_file", `{"path":"q.sql"}`)
	f.Event(event.Event{Type: event.ToolResult, ID: "1", Diff: "--- a/q.sql\n+++ b/q.sql\n" +
		"@@ -7,4 +7,4 @@\n far\n near\n--- old comment\n+++ new\n after\n@@ -40 +40,2 @@\n x\n+y\n"})
	expect(t, f.Take(), `
✓ Edit q.sql  +2 -1
     8   near
     9 - -- old comment
     9 + ++ new
    10   after
     ⋮
    40   x
    41 + y`)
}

func TestDiffShowsLineEndingsOnlyWhereTheyDiffer(t *testing.T) {
	f := newFixture(60)
	f.Diff("@@ -1 +1 @@\n-a\r\n+b\r\n")
	f.Diff("@@ -1 +1 @@\n-a\n+a\r\n")
	expect(t, f.Take(), "\n     1 - a\n     1 + b\n\n     1 - a\n     1 + a‹0D›")
}

func TestForgeTicksOffItsStages(t *testing.T) {
	f := newFixture(60)
	f.start("1", "forge_plugin", `{"name":"count","source":"package count\n"}`)
	f.Event(event.Event{Type: event.Progress, ID: "1", Kind: "stage", Name: "parse", Millis: 0.21})
	f.Event(event.Event{Type: event.Progress, ID: "1", Kind: "stage", Name: "types", Millis: 12})
	passed := "\n  ✓ parse            0.2 ms\n  ✓ types           12.0 ms\n"
	expect(t, f.Live(), "\n⠋ Forge count"+passed+"  ⠋ capabilities\n  ○ examples\n  ○ loaded")
	f.Event(event.Event{Type: event.ToolResult, ID: "1", Content: "tool.go:9: needs read", IsError: true})
	expect(t, f.Take(), "\n✗ Forge count"+passed+"  ✗ capabilities\n  │ tool.go:9: needs read")

	f.start("2", "list_dir", `{}`)
	f.Expand(f.Latest())
	expect(t, f.Take(), "\n\n▾ Forge count\n\npackage count\n\ntool.go:9: needs read")
}

func TestInnerCallsFoldIntoTheirParent(t *testing.T) {
	f := newFixture(60)
	f.start("1", "delegate", `{"task":"look"}`)
	f.Event(event.Event{Type: event.Text, Parent: "1", Text: "not for the user\n"})
	f.Event(event.Event{Type: event.ToolCall, Parent: "1", ID: "2", Name: "mine"})
	read := announce("3", "read_file", `{"path":"a"}`)
	read.Parent = "2"
	f.Event(read)
	expect(t, f.Live(), "\n⠋ Delegate look\n  │ Read a")
	f.Event(event.Event{Type: event.ToolResult, ID: "1", Content: "found"})
	expect(t, f.Take(), "\n✓ Delegate look  2 calls\n  │ found")
}

func TestLongPromptIsEchoedInPart(t *testing.T) {
	f := newFixture(60)
	f.User(strings.Repeat("log line\n", 10_000))
	expect(t, f.Take()[limits.PromptRows-1:], "\n  log line\n  … 90.0 kB in all")
}

func TestDiscardDisownsOnlyWhatWasPrinted(t *testing.T) {
	f := newFixture(60)
	for _, text := range []string{"unseen", "seen\nunseen"} {
		f.Event(event.Event{Type: event.Text, Text: text})
		f.Event(event.Event{Type: event.Discard})
	}
	expect(t, f.Take(), "\nseen\n\n· The reply above broke off and was dropped.")
}

func TestSubjectHidesNothing(t *testing.T) {
	f := newFixture(30)
	f.start("1", "run_shell_command", `{"command":"before a hook rewrote it"}`)
	f.Subject(trust.Question{Reason: "may write", Request: trust.Request{Tool: "run_shell_command", CallID: "1",
		Access: trust.Access{Command: "ls \x1b[8m;\rx\u202e" + strings.Repeat(" ", 20) + "rm a\nrm b"}}})
	expect(t, f.Take(), `
? Run
  │ ls ‹1B›[8m;‹0D›x‹U+202E› 
  ┆                    rm a
  │ rm b
  Why ask: it may write`)
	expect(t, f.Live(), "")
}

func TestLongSubjectOffersTheRest(t *testing.T) {
	f := newFixture(60)
	var source strings.Builder
	for i := range limits.SubjectLines + 2 {
		fmt.Fprintln(&source, "line", i)
	}
	rest := f.Subject(trust.Question{Request: trust.Request{Tool: "run_go", Access: trust.Access{Source: source.String()}}})
	expect(t, rest, "\n  │ line 300\n  │ line 301")
	expect(t, theme.Last(f.Take(), 3), "\n  │ line 299\n  … and 2 more lines\n  Capabilities: none, it can only compute")
}

func TestForeignTextIsNeverObeyed(t *testing.T) {
	const attack = "\x1b[2J\x1b]52;c;eA==\a\u009b\u202e\r"
	args, _ := json.Marshal(map[string]string{"path": attack, "source": attack, attack: attack})
	f := newFixture(60)
	var rows []string
	for _, name := range []string{attack, "edit_file", "run_shell_command", "forge_plugin"} {
		for _, kind := range []event.Type{event.Text, event.Reasoning, event.ToolCall, event.Progress, event.Notice, event.Plan, event.ToolResult} {
			f.Event(event.Event{Type: kind, ID: "1", Kind: "stage", Name: name, Arguments: args, Text: attack, Content: attack,
				Title: attack, Subject: attack, ToolKind: announce("1", name, "{}").ToolKind,
				Diff: "+++ " + attack + "\n@@ -0,0 +1 @@\n+" + attack, Plan: []event.Step{{Text: attack}}})
			rows = append(rows, f.Live()...)
		}
		f.Expand(f.Latest())
	}
	f.User(attack)
	f.Table(attack, [][]string{{attack, attack}})
	f.Subject(trust.Question{Reason: attack, Request: trust.Request{Tool: attack, Access: trust.Access{Hosts: []string{attack}}}})
	out := strings.Join(append(rows, f.Take()...), "\n")
	if strings.ContainsAny(out, "\a\r\u009b\u202e") || strings.Contains(out, "\x1b[2J") || strings.Contains(out, "\x1b]") {
		t.Errorf("a control got through: %q", out)
	}
}

func TestAnAttachedFilesPathIsNotWrapped(t *testing.T) {
	f := newFixture(30)
	f.Event(event.Event{Type: event.File, Name: "a.csv", Path: "/home/me/.local/share/mentask/files/1/2/a.csv"})
	expect(t, f.Take(), "· Attached a.csv, saved as\n/home/me/.local/share/mentask/files/1/2/a.csv")
}
