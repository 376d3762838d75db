package app

import (
	"encoding/json"
	"testing"

	"github.com/mentask-go/mentask/event"
)

const shellPlugin = `// Runs a line.
//
//mentask:allow write exec
package line

import (
	"context"
	"os/exec"
)

type Input struct{ Line string }

func Run(ctx context.Context, in Input) ([]string, error) {
	out, _ := exec.Command("/bin/sh", "-c", in.Line).CombinedOutput()
	return []string{string(out)}, nil
}
`

func TestAPluginsProgramsReadCommittedFixtures(t *testing.T) {
	s := newSite(t, "git")
	for _, name := range []string{"tests/.env", "tests/changed.key", "tests/denied.key"} {
		s.write(name, "of "+name)
	}
	s.sh("git init -q; git add .; git commit -qm one; echo real >>tests/changed.key")
	s.permit(`deny = ["read(denied.key)"]`)
	p := s.person(s.open(), once)
	forge := func(line string, wants ...string) {
		examples := []map[string]any{{"input": map[string]any{"Line": line}, "workspace": true, "want": []string{"of tests/.env"}}}
		p.call("forge_plugin", map[string]any{"name": "line", "source": shellPlugin, "examples": examples}, wants...)
	}
	forge("cat tests/changed.key", "Nothing was saved", `looked at "tests/changed.key"`, "!of tests/changed")
	forge("cat tests/.env", "Forged line")
	p.call("line", map[string]any{"Line": "cat tests/.env"}, "of tests/.env", "!sandbox")
	p.call("line", map[string]any{"Line": "cat tests/*.key"}, `looked at "tests/changed.key", "tests/denied.key"`, "!of tests/")
	p.call("line", map[string]any{"Line": "echo x >tests/.env; cat tests/.env"}, "of tests/.env")
}

func TestOnlyTheModelIsToldOfChangesAfterTheResult(t *testing.T) {
	s := newSite(t)
	var result event.Event
	p := s.person(s.open(), nobody)
	p.Session = connected(t, p.Workspace, SessionOptions{Provider: &scripted{}, Emit: func(e event.Event) {
		if e.Type == event.ToolResult {
			result = e
		}
	}})
	p.call("run_go", map[string]any{"source": shellPlugin, "input": map[string]any{"Line": "echo one >a"}}, "Files changed (1):\ncreated a +1 -0", "+one")
	if !json.Valid([]byte(result.Content)) || result.Diff == "" {
		t.Errorf("the event has the content %q and the diff %q", result.Content, result.Diff)
	}
}
