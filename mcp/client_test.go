package mcp

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/tools"
)

func TestResults(t *testing.T) {
	r := newRig(t).start(program(t, "m", "usual"))
	r.want("mcp__m__echo", `{"id":9007199254740993}`, `{"id":9007199254740993}`, false)
	if r.asked.Access.Risky == "" {
		t.Error("a read-only hint made the call harmless")
	}
	r.want("mcp__m__fail", `{}`, "no luck", true)
	r.want("mcp__m__read_resource", `{}`, "note://a a: the first", false)
	r.want("mcp__m__read_resource", `{"uri":"note://a"}`, "alpha", false)
	r.want("mcp__m__read_resource", `{"uri":"note://b"}`, "not found", true)
	if res := r.call("mcp__m__picture", `{}`); len(res.Images) != 1 || res.Images[0].MediaType != "image/png" {
		t.Errorf("picture = %+v", res)
	}
	s := r.Status()[0]
	if len(s.Tools) != 9 || s.Tokens == 0 {
		t.Errorf("the pages gave %v, %d tokens", s.Tools, s.Tokens)
	}
	if !strings.Contains(s.Log, "listening on stdio") || !strings.Contains(s.Log, "a log line") {
		t.Errorf("log = %q", s.Log)
	}
}

func TestPrompts(t *testing.T) {
	r := newRig(t).start(program(t, "m", "usual"))
	for typed, want := range map[string]string{
		`a.go`:                       "a.go|",
		`a.go what's slow, and why`:  "a.go|what's slow, and why",
		`"my file.go" 'the loop'`:    "my file.go|the loop",
		`focus=speed file=a=b.go`:    "a=b.go|speed",
		`focus="two words" notes.md`: "notes.md|two words",
		``:                           "needs file",
	} {
		m, err := r.Expand(t.Context(), "m", "review", typed)
		if m.Text != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q, %v; want %q", typed, m.Text, err, want)
		}
	}
}

func TestListChange(t *testing.T) {
	r := newRig(t).start(program(t, "m", "usual"))
	r.want("mcp__m__grow", `{}`, "ok", false)
	r.until(func(s Status) bool {
		return slices.Contains(s.Tools, "mcp__m__grown") && !slices.Contains(s.Tools, "mcp__m__grow")
	})
	r.want("mcp__m__grown", `{"a":1}`, `{"a":1}`, false)
}

func TestProgressAndCancel(t *testing.T) {
	r := newRig(t).start(program(t, "m", "usual"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	res := r.Registry.Call(ctx, tools.Call{Name: "mcp__m__block", Emit: func(e event.Event) {
		if e.Type == event.Progress && e.Text == "1/2 halfway\n" {
			cancel()
		}
	}})
	if !res.IsError || !strings.Contains(res.Content, "interrupted") {
		t.Fatalf("result = %+v", res)
	}
	r.want("mcp__m__await_cancel", `{}`, "it was cancelled", false)
}

func TestSilentCallTimesOut(t *testing.T) {
	s := program(t, "m", "usual")
	s.Timeout = 30 * time.Millisecond
	newRig(t).start(s).want("mcp__m__block", `{}`, "said nothing for 30ms", true)
}

func alive(pid int) bool {
	out, _ := exec.Command("ps", "-o", "stat=", "-p", fmt.Sprint(pid)).Output()
	state := strings.TrimSpace(string(out))
	return state != "" && state[0] != 'Z'
}

func (r *rig) family() (server, child int) {
	r.t.Helper()
	res := r.call("mcp__m__spawn", `{}`)
	if _, err := fmt.Sscan(res.Content, &server, &child); err != nil || !alive(child) {
		r.t.Fatalf("spawn = %q: %v", res.Content, err)
	}
	return server, child
}

func TestCrashRestartsAndCloseEndsTheFamily(t *testing.T) {
	r := newRig(t).start(program(t, "m", "usual"))
	_, orphan := r.family()
	r.want("mcp__m__crash", `{}`, "exit code 3", true)
	server, child := r.family()
	if log := r.Status()[0].Log; !strings.Contains(log, "going down") {
		t.Errorf("log = %q", log)
	}
	r.Close()
	if alive(orphan) || alive(server) || alive(child) {
		t.Error("a process outlived the client")
	}
	if _, ok := r.Registry.Lookup("mcp__m__echo"); ok {
		t.Error("a tool outlived the client")
	}
}

func TestOneServerHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	r.Set([]Server{
		program(t, "good", "usual"), program(t, "mute", "silent"),
		{Name: "absent", Command: "no-such-program"},
		{Name: "broken", Command: "sh", Args: []string{"-c", "echo missing API key >&2; exit 7"}},
	})
	r.Wait(t.Context(), func(server string) bool { return server != "mute" })
	r.want("mcp__good__echo", `{}`, "{}", false)
	all := r.Status()
	if all[1].State != starting || !strings.Contains(all[2].Error, "not on PATH") || all[3].Error != "it ended with exit code 7: missing API key" {
		t.Errorf("status = %+v", all[1:])
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if late := r.Wait(ctx, nil); !slices.Equal(late, []string{"mute"}) {
		t.Errorf("Wait = %v", late)
	}
}

func TestOneToolSpoilsNoOther(t *testing.T) {
	list := `{"tools":[{"name":"plain","inputSchema":{"type":"object","properties":{"a":{"type":"string"}}}},` +
		`{"name":"either","inputSchema":{"anyOf":[{"required":["a"]},{"required":["b"]}]}},` +
		`{"name":"tree","inputSchema":{"type":"object","properties":{"kids":{"type":"array","items":{"$ref":"#"}}}}},` +
		`{"name":"bare"},{"name":"bare"},null,{"name":"a.b c"},{"name":"unwanted"},{"name":"list","inputSchema":{"type":"array"}}]}`
	server := program(t, "old", "listing", "MOCK_LIST="+list)
	server.Exclude = []string{"unwanted"}
	s := newRig(t).start(server).Status()[0]
	want := []string{"mcp__old__plain", "mcp__old__either", "mcp__old__tree", "mcp__old__bare", "mcp__old__a_b_c"}
	if !slices.Equal(s.Tools, want) || len(s.Skipped) != 1 || !strings.Contains(s.Skipped[0], `"list": its arguments have the type array`) {
		t.Errorf("status = %+v", s)
	}
}

func TestEndlessPages(t *testing.T) {
	page := `{"nextCursor":"again","tools":[` + strings.Repeat(`{"name":"a"},`, 999) + `{"name":"a"}]}`
	if s := newRig(t).start(program(t, "m", "listing", "MOCK_LIST="+page)).Status()[0]; !strings.Contains(s.Error, "more than 5000 entries") {
		t.Errorf("status = %+v", s)
	}
}

func TestServerWithOnlyTheLatestProtocol(t *testing.T) {
	newRig(t).start(program(t, "m", "latest")).want("mcp__m__echo", `{"a":1}`, `{"a":1}`, false)
}

func TestVerifyHoldsFromTheNextCall(t *testing.T) {
	var revoked atomic.Bool
	s := program(t, "m", "usual")
	s.Verify = func() error {
		if revoked.Load() {
			return errors.New("no longer approved")
		}
		return nil
	}
	r := newRig(t).start(s)
	server, _ := r.family()
	revoked.Store(true)
	r.want("mcp__m__echo", `{}`, "no longer approved", true)
	r.until(func(s Status) bool { return s.State == failed })
	if alive(server) {
		t.Error("the server still runs")
	}
	if got := r.start(s).Status()[0]; got.State != failed || got.Log != "" {
		t.Errorf("it was started unapproved: %+v", got)
	}
	revoked.Store(false)
	r.start(s).want("mcp__m__echo", `{}`, "{}", false)
}

func TestSetAndEnable(t *testing.T) {
	s := program(t, "m", "usual")
	r := newRig(t).start(s)
	first, _ := r.family()
	if same, _ := r.start(s, Server{Name: "idle", Command: "false", Disabled: true}).family(); same != first || r.Status()[1].State != off {
		t.Errorf("an unchanged server was restarted, or a disabled one started: %+v", r.Status())
	}
	if err := r.Enable("m", false); err != nil || alive(first) {
		t.Fatalf("Enable = %v", err)
	}
	r.start(s).want("mcp__m__echo", `{}`, "no tool named", true)
	if err := r.Enable("m", true); err != nil {
		t.Fatal(err)
	}
	second, _ := r.start(s).family()
	s.Args = []string{"changed"}
	if third, _ := r.start(s).family(); third == second || alive(second) {
		t.Error("a changed server was not replaced")
	}
}

func BenchmarkCall(b *testing.B) {
	r := newRig(b).start(program(b, "m", "usual"))
	for b.Loop() {
		r.want("mcp__m__echo", `{"a":1}`, "a", false)
	}
}
