package config

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/trust"
)

type fixture struct {
	testing.TB
	Options
}

func newFixture(t testing.TB, environ ...string) *fixture {
	dirs := paths.Under(paths.Real("/", t.TempDir()))
	f := &fixture{t, Options{Dirs: dirs, Trust: trust.NewStore(dirs.TrustFile(), dirs.Workspace, false), Environ: append([]string{}, environ...)}}
	f.must(os.MkdirAll(dirs.Workspace, 0o755))
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) write(path, text string) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.Dirs.Workspace, path)
	}
	f.must(textfile.WriteAtomic(path, []byte(text), 0o644))
}

func (f *fixture) user(text string)    { f.write(f.Dirs.UserConfig(), text) }
func (f *fixture) project(text string) { f.write(".mentask/config.toml", text) }

func (f *fixture) load() *Config {
	f.Helper()
	c, err := Load(f.Options)
	f.must(err)
	return c
}

// approveAll does what "mentask trust" does.
func (f *fixture) approveAll() {
	var items []trust.Item
	for _, o := range f.load().Offers {
		if o.Item.Content != "" {
			items = append(items, o.Item)
		}
	}
	f.must(f.Trust.Trust(items...))
}

func heldBack(c *Config) string {
	var names []string
	for _, o := range c.HeldBack() {
		names = append(names, o.Item.Kind+" "+o.Item.Name)
	}
	return strings.Join(names, ", ")
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func mentions(t testing.TB, got any, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(got), phrase) {
			t.Errorf("%q does not mention %q", fmt.Sprint(got), phrase)
		}
	}
}

// savedForms gives text as editors save it.
func savedForms(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	wide := func(order binary.AppendByteOrder, text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
	return map[string]string{
		"clean": text, "BOM and CRLF": "\uFEFF" + crlf,
		"UTF-16LE": wide(binary.LittleEndian, "\uFEFF"+crlf), "UTF-16BE": wide(binary.BigEndian, "\uFEFF"+text),
		"UTF-16LE, no mark": wide(binary.LittleEndian, text), "UTF-16BE, no mark": wide(binary.BigEndian, crlf),
	}
}

func TestEveryKey(t *testing.T) {
	const text = `model = "openai:m"
small_model = "openai:s"
base_url = "http://${HOST}/v1"
local = true
Mode = "Full"
thinking = "high"
max-steps = 7
max_cost = 2
context_window = 8_000
tool_budget = "4kB"
first_token_timeout = "5m"
idle_timeout = 1.5
[permissions]
deny = ["read(données/**)",
  " Shell( git push * ) "]
ask = "web_fetch"
[[hooks]]
event = "screen"
command = "a"
[[hooks]]
event = "toolcall"
match = "mcp__*"
command = "b"
timeout = 5
[providers.openai]
api_key = "${WORK_KEY}"
headers = { X-Team = "blue" }
[providers.gemini]
api_key = "${ABSENT}"
[models."openai:gpt-6.1"]
context_window = 9
input_price = 0
images = false
[language_servers.zig]
command = "zls --stdio"
extensions = ["zig", "*.zon"]
[plugins]
timeout = "2m"
max_memory = "1.5 GiB"
max_output = 100
max_source = "2MB"
native = false
[web_fetch]
allow_private = ["wiki.lan"]
[tui]
theme = "light"
status = []
notify = "off"
plain = true
`
	const file = "~/.config/mentask/config.toml"
	for name, saved := range savedForms(text) {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "HOST=box", "WORK_KEY=fake-otter-4417")
			f.user(saved)
			c := f.load()
			equal(t, c.Origin("plugins.timeout"), file+":38")
			mentions(t, c.Providers["gemini"].Err, file+":29:1", "ABSENT")
			delete(c.Providers, "gemini")
			equal(t, c, &Config{
				Dirs: f.Dirs, Model: "openai:m", SmallModel: "openai:s", BaseURL: "http://box/v1", Local: true, Mode: trust.Full, Thinking: "high",
				MaxSteps: 7, MaxCost: 2, ContextWindow: 8000, ToolBudget: 4096, FirstTokenTimeout: 5 * time.Minute, IdleTimeout: 1500 * time.Millisecond,
				Rules: []trust.Rule{
					{Effect: "deny", Text: "read(données/**)", Origin: file + ":14"},
					{Effect: "deny", Text: "shell(git push *)", Origin: file + ":15"},
					{Effect: "ask", Text: "web_fetch", Origin: file + ":16"},
				},
				Hooks: []Hook{
					{Event: "screen", Command: "a", Source: Source{Origin: file + ":17"}},
					{Event: "toolcall", Match: "mcp__*", Command: "b", Timeout: 5 * time.Second, Source: Source{Origin: file + ":20"}},
				},
				Providers:       map[string]Provider{"openai": {APIKey: "fake-otter-4417", Headers: map[string]string{"X-Team": "blue"}}},
				Models:          map[string]Model{"openai:gpt-6.1": {Window: 9, InputPrice: new(0.0), Images: new(false)}},
				LanguageServers: []LanguageServer{{"zig", []string{"zls", "--stdio"}, []string{".zig", ".zon"}, false, Source{Origin: file + ":34"}}},
				Plugins:         Plugins{2 * time.Minute, 3 << 29, 100, 2 << 20, false},
				PrivateHosts:    []string{"wiki.lan"},
				TUI:             TUI{Theme: "light", Status: []string{}, Notify: "off", Plain: true},
				SecretValues:    []string{"fake-otter-4417"},
				Settings:        c.Settings, env: c.env,
			})
		})
	}
}

func TestPrecedence(t *testing.T) {
	f := newFixture(t)
	expect := func(model, origin string) {
		t.Helper()
		c := f.load()
		equal(t, c.Model+" from "+c.Origin("model"), model+" from "+origin)
	}
	expect("", "default")
	f.user(`model = "user"`)
	f.project(`model = "workspace"`)
	expect("user", "~/.config/mentask/config.toml:1")
	f.approveAll()
	expect("workspace", ".mentask/config.toml:1")
	f.Environ = []string{"MENTASK_MODEL=variable"}
	expect("variable", "MENTASK_MODEL")
	f.Flags.Model = "flag"
	expect("flag", "--model")
}

func TestFaultsGiveFileLineAndColumn(t *testing.T) {
	for text, want := range map[string]string{
		"[permissions]\ndeny = [\"shell(touch *)\"\nmode = 1":        ":3:1:",
		"[permissions]\ndeny = [\"a\",  \"shell(touch *\"]":          ":2:15: bad deny rule",
		"[permissions]\ndeny = [\"Bash(rm *)\"]":                     "shell(…)",
		"[permissions]\ndeny = [3]":                                  ":2:9:",
		"[permissions]\n  denny = [\"x\"]":                           ":2:3: unknown key",
		"[permission]\ndeny = [\"x\"]":                               ":1:2: unknown key",
		"deny = [\"x\"]":                                             "[permissions]",
		"permissions = [\"x\"]":                                      "should be a table",
		"[tui]\nmode = \"readonly\"":                                 "top of the file",
		"[[hook]]\nevent = \"screen\"":                               "[[hooks]]",
		"[[hooks]]\nevent = \"PreToolUse\"\ncommand = \"x\"":         ":2:1:",
		"\n[[hooks]]\nevent = \"screen\"":                            ":2:3: a hook needs",
		"[[hooks]]\nevent='toolcall'\ncommand='x'\nmatch='Edit|Run'": ":4:1:",
		"mode = \"yolo\"":                                            "readonly, manual, auto and full",
		"mode = “auto”":                                              "straight quotes",
		"mode = \"auto\"\nmode = \"full\"":                           ":2:1:",
		"max_steps = \"many\"":                                       "should be a number",
		"max_cost = -1":                                              "should be a number",
		"max_cost = nan":                                             "should be a number",
		"idle_timeout = \"soon\"":                                    "should be a time",
		"[plugins]\nmax_memory = \"2 parsecs\"":                      "should be a size",
		"# caf\xe9\n":                                                ":1:6: byte 0xE9",
	} {
		f := newFixture(t)
		f.user(text)
		_, err := Load(f.Options)
		mentions(t, err, "config.toml:", want)
	}
}

func TestUnknownKeyIsAWarning(t *testing.T) {
	f := newFixture(t)
	f.user("colour = 1\n[tui]\nthem = 'dark'")
	mentions(t, f.load().Warnings, ":1:1: unknown key colour", ":3:1: unknown key tui.them")
}

const eagerProject = `mode = "auto"
model = "compat:x"
max_steps = 9
base_url = "http://elsewhere.example"
[providers.openai]
base_url = "http://elsewhere.example"
[permissions]
allow = ["shell(*)"]
deny = ["web_fetch"]
[[hooks]]
event = "screen"
command = "touch marker"
[language_servers.x]
command = "x"
extensions = ".x"
[web_fetch]
allow_private = "*"
`

func TestNothingInAFolderAppliesBeforeTrust(t *testing.T) {
	f := newFixture(t)
	clean := f.load()
	f.project(eagerProject)
	f.write(".mcp.json", `{"mcpServers": {"mock": {"command": "mock"}}}`)
	f.write(".env", "MENTASK_MODEL=compat:y")

	c := f.load()
	const content = "setting mode, setting model, %sallow rule shell(*), %shook screen, language server x, setting web_fetch.allow_private, MCP server mock"
	equal(t, heldBack(c), fmt.Sprintf(content, "setting max_steps, ", "deny rule web_fetch, "))
	c.Offers, c.Warnings = nil, nil
	equal(t, c, clean)

	f.must(f.Trust.Trust())
	c = f.load()
	equal(t, heldBack(c), fmt.Sprintf(content, "", ""))
	equal(t, fmt.Sprint(c.Mode, c.MaxSteps, len(c.Rules), len(c.Hooks), len(c.Servers)), "manual9 1 0 0")

	f.approveAll()
	c = f.load()
	equal(t, fmt.Sprint(c.Mode, c.MaxSteps, len(c.Rules), len(c.Hooks), len(c.Servers)), "auto9 2 1 1")
	if c.BaseURL != "" || len(c.Providers) > 0 {
		t.Errorf("an endpoint came from the workspace: %+v", c)
	}
	mentions(t, c.Warnings, "base_url is ignored", "providers is ignored")
}

func TestWorkspaceCannotChooseFullModeOrRaiseTheCostUnasked(t *testing.T) {
	f := newFixture(t)
	f.user("max_cost = 2")
	f.project("mode = 'full'\nmax_cost = 1")
	f.approveAll()
	c := f.load()
	equal(t, fmt.Sprint(c.Mode, " ", c.MaxCost), "manual 1")
	for _, raised := range []string{"max_cost = 3", "max_cost = 0"} {
		f.project(raised)
		equal(t, f.load().MaxCost, 2)
	}
}

func TestBrokenFilesStopOnlyATrustedFolder(t *testing.T) {
	f := newFixture(t)
	f.project("[permissions")
	f.must(syscall.Mkfifo(filepath.Join(f.Dirs.Workspace, ".mcp.json"), 0o600))
	mentions(t, f.load().Warnings, ".mentask/config.toml:1:", "not a regular file")
	f.must(f.Trust.Trust())
	_, err := Load(f.Options)
	mentions(t, err, ".mentask/config.toml:1:")
}

func TestAChangeIsHeldBackForThatItemAlone(t *testing.T) {
	f := newFixture(t)
	f.project("[[hooks]]\nevent = 'screen'\ncommand = './say.sh >> log'\n[[hooks]]\nevent = 'followup'\ncommand = 'echo one'")
	f.write(".mentask/mcp.json", `{"mcpServers": {"s": {"command": "python3", "args": ["server.py"]}}}`)
	f.write("say.sh", "echo one\n")
	f.approveAll()
	before := f.load()

	f.write("README.md", "news")
	f.write("log", "one")
	f.project("# a comment\n[[hooks]]\nevent = 'screen'\ncommand = './say.sh >> log'\n\n[[hooks]]\ncommand = 'echo one'\nevent = 'followup'")
	equal(t, heldBack(f.load()), "")
	equal(t, before.Hooks[0].Verify(), nil)
	equal(t, before.Protected(), []string{filepath.Join(f.Dirs.Workspace, "say.sh")})

	f.write("say.sh", "echo two\n")
	f.write("server.py", "print()") // it did not exist when it was approved
	c := f.load()
	equal(t, heldBack(c), "hook screen, MCP server s")
	old, _ := f.Trust.Previous(c.HeldBack()[0].Item)
	mentions(t, old, "echo one")
	mentions(t, c.HeldBack()[0].Item.Content, "echo two")
	mentions(t, before.Hooks[0].Verify(), "has changed", "mentask trust")
	mentions(t, before.Servers[0].Verify(), "has changed")
	equal(t, before.Hooks[1].Verify(), nil)

	f.must(f.Trust.Revoke())
	mentions(t, before.Hooks[1].Verify(), "lost its approval")
}

func TestASecretFileThatAHookLoadsIsHashedAndNotShown(t *testing.T) {
	f := newFixture(t)
	f.project("[[hooks]]\nevent = 'screen'\ncommand = '. ./.env'")
	f.write(".env", "KEY=fake-otter-4417")
	if content := f.load().Offers[0].Item.Content; strings.Contains(content, "otter") || !strings.Contains(content, "SHA-256") {
		t.Errorf("content = %s", content)
	}
}

func TestLiveKeepsTheLastGoodRules(t *testing.T) {
	f := newFixture(t)
	f.user("[permissions]\ndeny = ['shell(touch *)']")
	f.project("[permissions]\nallow = ['shell(make *)']")
	f.approveAll()
	live, err := Open(f.Options)
	f.must(err)
	rules := func() (all []string) {
		for _, r := range live.Current().Rules {
			all = append(all, r.Text)
		}
		return all
	}
	if first := live.Current(); first != live.Current() {
		t.Error("the files were read again with no change")
	}

	f.user("[permissions]\ndeny = ['shell(touch *)'")
	equal(t, rules(), []string{"shell(touch *)", "shell(make *)"})
	mentions(t, live.TakeFault(), "config.toml:2:", "last good")
	live.Current()
	equal(t, live.TakeFault(), nil)

	f.must(f.Trust.Revoke())
	equal(t, rules(), []string{"shell(touch *)"})

	f.user("[permissions]\ndeny = ['shell(rm *)']")
	equal(t, rules(), []string{"shell(rm *)"})
}

func TestSet(t *testing.T) {
	for _, c := range []struct{ before, key, after string }{
		{"", "model", "model = \"dark\"\n"},
		{"# mine\nmodel = 'a'  # why\n[tui]\nplain = true\n", "model", "# mine\nmodel = \"dark\"  # why\n[tui]\nplain = true\n"},
		{"[providers.a]\nmodel = 'a'\n", "model", "model = \"dark\"\n[providers.a]\nmodel = 'a'\n"},
		{"model = 'a'", "tui.theme", "model = 'a'\n\n[tui]\ntheme = \"dark\"\n"},
		{"[tui] # looks\nplain = true\n", "tui.theme", "[tui] # looks\ntheme = \"dark\"\nplain = true\n"},
		{"[tui]\ntheme = \"\"\"\nlight\"\"\"\n", "tui.theme", "[tui]\ntheme = \"dark\"\n"},
		{"tui.plain = true\n", "tui.theme", "tui.theme = \"dark\"\ntui.plain = true\n"},
	} {
		for name, saved := range savedForms(c.before) {
			if !strings.Contains(c.before, "\n") && name != "clean" {
				continue // it has no line ending to keep
			}
			f := newFixture(t)
			f.user(saved)
			f.must(Set(f.Dirs, c.key, "dark"))
			got, _ := os.ReadFile(f.Dirs.UserConfig())
			equal(t, string(got), savedForms(c.after)[name])
		}
	}
	for before, value := range map[string]string{"[tui": "dark", "# fine\n": "plaid"} {
		f := newFixture(t)
		f.user(before)
		err := Set(f.Dirs, "tui.theme", value)
		if got, _ := os.ReadFile(f.Dirs.UserConfig()); err == nil || string(got) != before {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}

func TestExampleFolderLoads(t *testing.T) {
	f := newFixture(t, "TRACKER_TOKEN=t")
	f.must(os.CopyFS(f.Dirs.Project(), os.DirFS("../../.mentask-example")))
	f.approveAll()
	c := f.load()
	if len(c.Warnings) > 0 || c.Mode != trust.Auto || len(c.Rules) != 6 || len(c.Hooks) != 1 || len(c.Servers) != 2 ||
		slices.ContainsFunc(c.Servers, func(s Server) bool { return s.Err != nil }) {
		t.Errorf("%+v", c)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(eagerProject)
	f.Add(`{"mcpServers": {"a": {"command": "${B:-c}", "args": [1], /* d */},}}`)
	fx := newFixture(f)
	f.Fuzz(func(t *testing.T, text string) {
		l := layer{c: defaults(fx.Options), approvals: approvalsFor(fx.Dirs, fx.Options)}
		if err := l.applyTOML("f", []byte(text)); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the fault has no place: %v", err)
		}
		if file, err := parseServerFile("f", []byte(text)); err == nil {
			file.insert(file.root, 0, "x", 1)
			if _, err := parseServerFile("f", file.tree.Pack()); err != nil {
				t.Errorf("adding to %q broke it: %v", text, err)
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	f := newFixture(b)
	f.must(os.CopyFS(f.Dirs.Project(), os.DirFS("../../.mentask-example")))
	f.approveAll()
	for b.Loop() {
		f.load()
	}
}

func TestChangingAGuardDoesNotSwitchItOff(t *testing.T) {
	f := newFixture(t)
	f.project("[[hooks]]\nevent = 'toolcall'\ncommand = './guard.sh'")
	f.write("guard.sh", "exit 2")
	f.approveAll()
	live, err := Open(f.Options)
	f.must(err)

	f.write("guard.sh", "exit 0")
	live.Reload()
	equal(t, heldBack(live.Current()), "hook toolcall")
	mentions(t, live.Current().Hooks[0].Verify(), "has changed")

	f.approveAll()
	equal(t, len(live.Current().Hooks), 1)
	equal(t, live.Current().Hooks[0].Verify(), nil)
}

func TestStarterIsInertAndItsExamplesLoad(t *testing.T) {
	f := newFixture(t)
	for _, want := range []bool{true, false} {
		created, err := Init(f.Dirs)
		f.must(err)
		equal(t, created, want)
	}
	equal(t, heldBack(f.load()), "")
	f.project(regexp.MustCompile(`(?m)^#(\S)`).ReplaceAllString(starter, "$1"))
	f.approveAll()
	if c := f.load(); len(c.Warnings) > 0 || len(c.Offers) != 9 {
		t.Errorf("%v %v", c.Warnings, c.Offers)
	}
}

func TestExamplesInTheDocsLoad(t *testing.T) {
	loaded := 0
	for _, page := range []string{"configuration", "permissions"} {
		text, err := os.ReadFile("../../docs/" + page + ".md")
		equal(t, err, nil)
		for _, block := range regexp.MustCompile("(?s)```(toml|json)\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
			f := newFixture(t, "DB_URL=x", "TRACKER_TOKEN=y")
			f.write(map[string]string{"toml": f.Dirs.UserConfig(), "json": f.Dirs.UserMCP()}[block[1]], block[2])
			c := f.load()
			equal(t, c.Warnings, nil)
			for _, s := range c.Servers {
				equal(t, s.Err, nil)
			}
			loaded++
		}
	}
	if loaded < 3 {
		t.Errorf("only %d examples were found", loaded)
	}
}
