package hooks

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mentask-go/mentask/tools"
)

func TestAnswers(t *testing.T) {
	for _, tt := range []struct{ name, line, want, wantErr string }{
		{"silence", `true`, `{}`, ""},
		{"plain text", `echo all good`, `{}`, ""},
		{"context", `echo '{"context": "hi"}'`, `{"context":"hi"}`, ""},
		{"BOM and CRLF", `printf '\357\273\277{"context": "hi"}\r\n'`, `{"context":"hi"}`, ""},
		{"arguments", `echo '{"arguments": {"n": 1}}'`, `{"arguments":{"n":1}}`, ""},
		{"null arguments", `echo '{"arguments": null}'`, `{}`, ""},
		{"emptied content", `echo '{"content": ""}'`, `{"content":""}`, ""},
		{"refusal", `echo '{"context": "x"}'; echo not now >&2; exit 2`, `{"refuse":"not now"}`, ""},
		{"mute refusal", `exit 2`, `{"refuse":"it gave no reason"}`, ""},
		{"crash", `echo oops >&2; exit 1`, "", "exit code 1: oops"},
		{"signal", `kill -9 $$`, "", "signal 9"},
		{"missing script", `./gone.sh`, "", "exit code 127"},
		{"broken JSON", `echo '{"arguments": '`, "", "not one JSON object"},
		{"two objects", `echo '{} {"context": "x"}'`, "", "more follows"},
		{"another agent's answer", `echo '{"decision": "block"}'`, "", "to refuse, exit 2"},
		{"a nested verdict", `echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}'`, "", "to refuse, exit 2"},
		{"another agent's yes", `echo '{"decision": "approve", "continue": true}'`, `{}`, ""},
		{"its input, changed", `sed 's/}$/,"arguments":{"n":2}}/'`, `{"arguments":{"n":2}}`, ""},
		{"flood", `head -c 5000000 /dev/zero`, "", "printed more than"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			out, err := Command{Line: tt.line}.Run(t.Context(), tools.HookInput{Event: "toolcall", Workspace: t.TempDir()})
			if tt.wantErr != "" {
				if err == nil || !strings.Contains(err.Error(), tt.wantErr) {
					t.Fatalf("error = %v, want %q", err, tt.wantErr)
				}
				return
			}
			if got, _ := json.Marshal(out); err != nil || string(got) != tt.want {
				t.Fatalf("got %s, %v; want %s", got, err, tt.want)
			}
		})
	}
}

func TestInput(t *testing.T) {
	dir := t.TempDir()
	in := tools.HookInput{Event: "toolresult", Session: "s", Workspace: dir, Tool: "t", Arguments: json.RawMessage(`{"command":"a && $(touch b) > c"}`)}
	hook := Command{Line: `cat > "$OUT"`, Env: []string{"OUT=seen", "PATH=" + os.Getenv("PATH")}}
	if _, err := hook.Run(t.Context(), in); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(filepath.Join(dir, "seen"))
	want := `{"event":"toolresult","session":"s","workspace":"` + dir + `","tool":"t","arguments":{"command":"a && $(touch b) > c"},"content":"","is_error":false}` + "\n"
	if string(got) != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestInputNeedNotBeRead(t *testing.T) {
	in := tools.HookInput{Event: "screen", Workspace: t.TempDir(), Prompt: strings.Repeat("x", 1<<20)}
	if _, err := (Command{Line: "true"}).Run(t.Context(), in); err != nil {
		t.Fatal(err)
	}
}

func TestTimeout(t *testing.T) {
	_, err := Command{Line: "sleep 600", Timeout: 20 * time.Millisecond}.Run(t.Context(), tools.HookInput{Workspace: t.TempDir()})
	if err == nil || !strings.Contains(err.Error(), "did not finish in 20ms") {
		t.Fatalf("error = %v", err)
	}
}
