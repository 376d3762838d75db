package config

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

func TestServersInEveryProgramsSyntax(t *testing.T) {
	bearer := map[string]string{"Authorization": "Bearer fake-otter-4417"}
	for program, c := range map[string]struct {
		text string
		want Server
	}{
		"Claude Code": {
			`{"mcpServers": {"s": {"type": "http", "url": "${BASE:-https://a.example}/mcp", "headers": {"Authorization": "Bearer ${TOKEN}"}}}}`,
			Server{Transport: "http", URL: "https://a.example/mcp", Headers: bearer},
		},
		"Cursor": {
			`{"mcpServers": {"s": {"command": "npx", "args": ["${workspaceFolderBasename}", 80], "env": {"K": "${env:TOKEN}", "ON": true}}}}`,
			Server{Transport: "stdio", Command: "npx", Args: []string{"work", "80"}, Env: map[string]string{"K": "fake-otter-4417", "ON": "true"}},
		},
		"VS Code": {
			`{"inputs": [], "servers": {"s": {"type": "sse", "url": "https://a.example/sse"}}}`,
			Server{Transport: "sse", URL: "https://a.example/sse"},
		},
		"VS Code settings": {
			`{"mcp": {"servers": {"s": {"type": "stdio", "command": "x", "args": ["pa$$word $UNSET"]}}}}`,
			Server{Transport: "stdio", Command: "x", Args: []string{"pa$$word $UNSET"}},
		},
		"Gemini CLI": {
			`{"theme": "x", "mcpServers": {"s": {"httpUrl": "https://a.example", "headers": {"Authorization": "Bearer $TOKEN"}, "timeout": 30000, "trust": true}}}`,
			Server{Transport: "http", URL: "https://a.example", Headers: bearer, Timeout: 30 * time.Second},
		},
		"Windsurf": {
			`{"mcpServers": {"s": {"serverUrl": "https://a.example", "disabled": true}}}`,
			Server{URL: "https://a.example", Disabled: true},
		},
	} {
		t.Run(program, func(t *testing.T) {
			f := newFixture(t, "TOKEN=fake-otter-4417")
			f.write(f.Dirs.UserMCP(), c.text)
			got := f.load().Servers[0]
			if strings.Contains(got.Summary, "otter") {
				t.Errorf("the summary shows a secret: %s", got.Summary)
			}
			c.want.Name, c.want.Scope, c.want.Dir, c.want.Summary, c.want.Origin = "s", "user", f.Dirs.Workspace, got.Summary, "~/.config/mentask/mcp.json:1"
			equal(t, got, c.want)
		})
	}
}

func TestABadServerHarmsNoOther(t *testing.T) {
	f := newFixture(t)
	f.write(f.Dirs.UserMCP(), `{"mcpServers": {
  "a": {"command": "x", "args": "y"},
  "b": {},
  "c": {"url": "${MISSING}"},
  "d": {"url": "x", "headers": {"K": "${input:key}"}},
  "e": {"command": "x"}
}}`)
	s := f.load().Servers
	mentions(t, s[0].Err, "mcp.json:2:35:", "should be an array")
	mentions(t, s[1].Err, "mcp.json:3:3:", `"command"`)
	mentions(t, s[2].Err, "MISSING is not set")
	mentions(t, s[3].Err, "VS Code")
	equal(t, s[4].Err, nil)
}

func TestWorkspaceServerHidesTheUsersOnlyOnceApproved(t *testing.T) {
	f := newFixture(t)
	for path, command := range map[string]string{f.Dirs.UserMCP(): "user", ".mcp.json": "root", ".mentask/mcp.json": "ours"} {
		f.write(path, fmt.Sprintf(`{"mcpServers": {"s": {"command": %q}}}`, command))
	}
	equal(t, f.load().Servers[0].Command, "user")
	f.approveAll()
	if s := f.load().Servers; len(s) != 1 || s[0].Command != "ours" || s[0].Scope != "workspace" {
		t.Errorf("%+v", s)
	}
}

func TestEditingKeepsCommentsAndEncoding(t *testing.T) {
	const before = `// mine
{
	"mcpServers": {
		// the first
		"a": {"command": "a//b", "args": ["x",],}, // beside it
	},
}
`
	const added = `// mine
{
	"mcpServers": {
		// the first
		"a": {"command": "a//b", "args": ["x",],}, // beside it
		"b": {
			"url": "https://a.example/?x=1&y=${Y}"
		}
	},
}
`
	for name, saved := range savedForms(before) {
		f := newFixture(t, "Y=2")
		f.write(f.Dirs.UserMCP(), saved)
		f.must(AddServer(f.Dirs.UserMCP(), Server{Name: "b", URL: "https://a.example/?x=1&y=${Y}"}))
		got, _ := os.ReadFile(f.Dirs.UserMCP())
		equal(t, string(got), savedForms(added)[name])
		s := f.load().Servers
		equal(t, s[0].Command+" "+s[1].URL, "a//b https://a.example/?x=1&y=2")
	}
}

func TestRemoveServer(t *testing.T) {
	for before, after := range map[string]string{
		`{"servers": {"x": {}}}`:                               `{"servers": {}}`,
		`{"servers": {"x": {}, "b": {}}}`:                      `{"servers": { "b": {}}}`,
		`{"servers": {"a": {} /* , */ , "x": {}}}`:             `{"servers": {"a": {} /* , */  }}`,
		"{\"servers\": {\n \"a\": {}, // a\n \"x\": {}\n}}":    "{\"servers\": {\n \"a\": {} // a\n}}",
		"{\"servers\": {\n // x\n \"x\": {},\n \"b\": {},\n}}": "{\"servers\": {\n // x\n \"b\": {},\n}}",
		`{"servers": {"a": {}}}`:                               `{"servers": {"a": {}}}`,
	} {
		f := newFixture(t)
		f.write(f.Dirs.UserMCP(), before)
		found, err := RemoveServer(f.Dirs.UserMCP(), "x")
		got, _ := os.ReadFile(f.Dirs.UserMCP())
		if err != nil || found != (before != after) || string(got) != after {
			t.Errorf("%s became %s, %v, %v", before, got, found, err)
		}
	}
}

func TestFileThatFailsToParseIsNeverOverwritten(t *testing.T) {
	for text, want := range map[string]string{
		"{\"mcpServers\": {\n\"a\": {}\n\"b\": {}}}": "mcp.json:3:1:", `{"mcpServers": []}`: "should be an object", `[]`: "should be an object",
		`{"s": {"command": "x"}}`: `inside "mcpServers"`, `{“a”: 1}`: "curly quotes",
	} {
		f := newFixture(t)
		f.write(f.Dirs.UserMCP(), text)
		mentions(t, f.load().Warnings, want)
		mentions(t, AddServer(f.Dirs.UserMCP(), Server{Name: "n", Command: "x"}), want, "not changed")
		got, _ := textfile.Read(f.Dirs.UserMCP())
		equal(t, string(got), text)
	}
}

func TestConcurrentAddsAreAllKept(t *testing.T) {
	f := newFixture(t)
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() { equal(t, AddServer(f.Dirs.UserMCP(), Server{Name: fmt.Sprint(i), Command: "x"}), nil) })
	}
	wg.Wait()
	equal(t, len(f.load().Servers), 8)
	mentions(t, AddServer(f.Dirs.UserMCP(), Server{Name: "1", Command: "x"}), "already")
}
