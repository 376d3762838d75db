package trust

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
)

func TestModes(t *testing.T) {
	const (
		free    = "runs runs runs runs"
		changes = "refused asks runs runs"
		risks   = "refused asks asks runs"
	)
	cases := []struct {
		req  Request
		want string // in readonly, manual, auto and full
	}{
		{Request{Tool: "plan"}, free},
		{reading("a.txt"), free},
		{reading(".git/config"), free},
		{reading(".env.example"), free},
		{command("git status && ls -la pkg | wc -l"), free},
		{plugin(), free},
		{plugin("read", "tools"), free},

		{writing("a.txt"), changes},
		{writing("new/deep/file"), changes},
		{writing(".mentask/memory.md"), changes},
		{writing(".gitignore"), changes},
		{command("go test ./..."), changes},
		{command("./build.sh"), changes},
		{command("echo x > a.txt"), changes},
		{plugin("write"), changes},
		{plugin("exec"), changes},

		{reading("../outside.txt"), risks},
		{reading(".env"), risks},
		{reading("pkg/server.key"), risks},
		{writing("../outside.txt"), risks},
		{writing(".env"), risks},
		{writing(".git/hooks/pre-commit"), risks},
		{writing("pkg/.GIT/config"), risks},
		{writing(".mentask/config.toml"), risks},
		{writing(".mentask/mcp.json"), risks},
		{writing("pkg/../.mcp.json"), risks},
		{outside("make"), risks},
		{command("git commit -m x"), risks},
		{command("sudo ls"), risks},
		{command("echo 'unclosed"), risks},
		{fetching("example.com"), risks},
		{Request{Tool: "mcp__a__b", Access: Access{Risky: "calls an MCP server"}}, risks},
		{plugin("net"), risks},
		{plugin("env=HOME"), risks},

		{Request{Tool: "forge_plugin", Access: Access{Confirm: "adds a hook"}}, "asks asks asks asks"},
		{plugin("teleport"), "refused refused refused refused"},
	}
	for i, mode := range []Mode{ReadOnly, Manual, Auto, Full} {
		f := newFixture(t, mode)
		for _, c := range cases {
			f.expect(c.req, strings.Fields(c.want)[i])
		}
	}
}

func TestUnknownModeIsReadOnly(t *testing.T) {
	newFixture(t, "Full ").expect(writing("a.txt"), "refused", "readonly")
}

func TestReadOnlyRequestOverridesModeAndRules(t *testing.T) {
	f := newFixture(t, Full, "allow write_file", "allow write(**)")
	req := writing("a.txt")
	req.ReadOnly = true
	f.expect(req, "refused", "may only read")
	req = command("ls")
	req.ReadOnly = true
	if got := f.expect(req, "runs"); got != (Grant{ReadOnly: true}) {
		t.Errorf("grant = %+v, want the read-only sandbox", got)
	}
}

func TestRulePrecedence(t *testing.T) {
	for _, mode := range []Mode{Manual, Auto, Full} {
		f := newFixture(t, mode, "allow write(**)", "ask write(pkg/**)", "deny write(pkg/gen)", "deny mcp__db__*", "allow mcp__*",
			"deny read(secrets/**)", "deny read(*.sql)", "deny net(*.internal)", "allow net(*)")
		f.expect(writing("a.txt"), "runs")
		f.expect(writing("pkg/b.go"), "asks", "write(pkg/**)")
		f.expect(writing("pkg/gen/c.go"), "refused", "write(pkg/gen) (config.toml:7)")
		f.expect(reading("secrets"), "refused", "read(secrets/**)")
		f.expect(reading("pkg/../Secrets/x"), "refused", "read(secrets/**)")
		f.expect(reading("pkg/dump.sql"), "refused", "read(*.sql)")
		f.expect(Request{Tool: "mcp__db__drop"}, "refused", "mcp__db__*")
		f.expect(Request{Tool: "mcp__web__get", Access: Access{Risky: "calls an MCP server"}}, "runs")
		f.expect(fetching("DB.internal.:8080"), "refused", "net(*.internal)")
		f.expect(fetching("example.com"), "runs")
	}
}

func TestUnreadableDenyRuleStopsEverything(t *testing.T) {
	newFixture(t, Full, "deny shell(touch *").expect(reading("a.txt"), "refused", "cannot be read")
}

func TestBroadRulesDoNotReachSecretOrProtectedPaths(t *testing.T) {
	f := newFixture(t, Manual, "allow write(**)", "allow read(**)", "allow write_file", "allow read_file", "allow write(.mentask/**)")
	f.expect(writing(".mentask/config.toml"), "asks", "protected")
	f.expect(writing(".git/config"), "asks", "protected")
	f.expect(writing(f.dirs.TrustFile()), "asks", "protected")
	f.expect(writing("../outside.txt"), "asks", "outside")
	f.expect(reading(".env"), "asks", "secret")
	f.expect(reading(filepath.Join(f.dirs.Home, ".ssh", "config")), "asks", "secret")
	f.expect(reading(f.dirs.KeyFile()), "asks", "secret")

	f = newFixture(t, Manual, "allow write(.git/info/*)", "allow read(**/.env)", "allow read(../*.txt)")
	f.expect(writing(".git/info/exclude"), "runs")
	f.expect(reading("pkg/.env"), "runs")
	f.expect(reading("../outside.txt"), "runs")
}

func TestSymlinksAreJudgedByWhereTheyLead(t *testing.T) {
	f := newFixture(t, Auto, "deny read(private/**)", "allow shell(rm *)")
	f.write("store/x", ".git/config", "../away/deep/y")
	for link, target := range map[string]string{
		"out": "../outside.txt", "dangling": "../new.txt", "notes": ".env", "g": ".git", "in": "a.txt",
		"private": "store", "deep": "../away/deep", "loop": "loop", ".mcp.json": "servers.json",
	} {
		f.must(os.Symlink(target, f.path(link)))
	}
	f.expect(writing("in"), "runs")
	f.expect(writing("out"), "asks", "outside")
	f.expect(writing("dangling"), "asks", "outside")
	f.expect(writing("deep/../z"), "asks", "outside")
	f.expect(reading("notes"), "asks", "secret")
	f.expect(writing("g/config"), "asks", "protected")
	f.expect(writing("servers.json"), "asks", "protected")
	f.expect(reading("private/x"), "refused")
	f.expect(reading("store/x"), "refused")
	f.expect(reading("loop"), "runs")
	f.expect(command("cat notes"), "asks", "secret")
	f.expect(command("rm out"), "runs")
	f.expect(command("rm -r deep/"), "asks", "outside")
}

func TestReadOnlyFileAsks(t *testing.T) {
	f := newFixture(t, Auto)
	f.must(os.Chmod(f.path("a.txt"), 0o444))
	f.expect(writing("a.txt"), "asks", "read-only")
}

func TestOwnOutputAndSkillsAreReadUnasked(t *testing.T) {
	f := newFixture(t, ReadOnly)
	skills := f.dirs.UserSkills()[0]
	f.write("../dotfiles/pdf/SKILL.md")
	f.must(os.MkdirAll(skills, 0o755))
	f.must(os.Symlink(f.path("../dotfiles/pdf"), filepath.Join(skills, "pdf")))
	f.expect(reading(filepath.Join(f.dirs.Output(), "1.log")), "runs")
	f.expect(command("tail "+filepath.Join(f.dirs.Output(), "1.log")), "runs")
	f.expect(reading(filepath.Join(skills, "pdf", "SKILL.md")), "runs")
	f.expect(reading(f.path("../dotfiles/pdf/SKILL.md")), "runs")
	f.expect(reading(f.dirs.Database()), "refused")
	f.expect(reading(f.dirs.UserConfig()), "refused")
}

func TestHookScriptsAreProtected(t *testing.T) {
	f := newFixture(t, Auto)
	f.write("scripts/guard.sh")
	f.gate.opts.Protected = func() []string { return []string{f.path("scripts/guard.sh")} }
	f.expect(writing("scripts/guard.sh"), "asks", "protected")
	f.expect(command("rm -r scripts"), "asks", "protected")
}

func TestWithNobodyToAskTheRefusalSaysWhatWouldAllowIt(t *testing.T) {
	for _, c := range []struct {
		req        Request
		flag, rule string
	}{
		{writing("a.txt"), "--mode auto", "write(a.txt)"},
		{writing("odd [1]*.txt"), "--mode auto", `write(odd \[1\]\*.txt)`},
		{command("ls && go test ./..."), "--mode auto", "shell(go test *)"},
		{command("git commit -m x"), "--mode full", "shell(git commit *)"},
		{reading(".env"), "--mode full", "read(.env)"},
		{writing(".mcp.json"), "--mode full", "write(.mcp.json)"},
		{fetching("example.com:443"), "--mode full", "net(example.com)"},
		{plugin("net"), "--mode full", "tally"},
	} {
		f := newFixture(t, Manual)
		_, err := f.gate.Check(t.Context(), c.req)
		if err == nil || !strings.Contains(err.Error(), c.flag) || !strings.Contains(err.Error(), strings.ReplaceAll(c.rule, `\`, `\\`)) {
			t.Errorf("%+v: %v; want %s and %s", c.req.Access, err, c.flag, c.rule)
		}
		f.rules = []Rule{{Effect: "allow", Text: c.rule}}
		f.expect(c.req, "runs")
		newFixture(t, Mode(strings.TrimPrefix(c.flag, "--mode "))).expect(c.req, "runs")
	}
}

func TestTypingACallIsAYesButNoMore(t *testing.T) {
	typed := func(req Request) Request {
		req.ByUser = true
		return req
	}
	f := newFixture(t, Manual, "deny shell(touch *)")
	f.expect(typed(writing("../outside.txt")), "runs")
	f.expect(typed(command("touch x")), "refused")
	f.expect(typed(Request{Tool: "forge_plugin", Access: Access{NeedsTrust: true}}), "refused", "mentask trust")
	f.gate.SetMode(ReadOnly)
	f.expect(typed(writing("a.txt")), "refused")
}

func TestForgingNeedsTrustInEveryMode(t *testing.T) {
	forge := Request{Tool: "forge_plugin", Access: Access{NeedsTrust: true, Writes: []string{".mentask/plugins/x/tool.go"}, Source: "package x"}}
	f := newFixture(t, Full, "allow forge_plugin")
	if _, err := f.gate.Check(t.Context(), forge); err == nil || !strings.Contains(err.Error(), "--trust") {
		t.Errorf("with nobody to ask: %v", err)
	}
	if _, _, err := f.check(forge, Answer{}); err == nil || f.store.Trusted() {
		t.Fatal("a no trusted the folder")
	}
	f.expect(forge, "asks")
	if !f.asked[0].TrustFolder || !f.store.Trusted() {
		t.Fatalf("a yes to %+v did not trust the folder", f.asked[0])
	}
	f.expect(forge, "runs")

	f.must(NewStore(f.dirs.TrustFile(), f.dirs.Workspace, false).Revoke())
	f.expect(forge, "asks")
	f.gate.SetMode(ReadOnly)
	f.expect(forge, "refused")
}

func TestCapabilitiesMeetDenyRules(t *testing.T) {
	f := newFixture(t, Auto, "deny net(*)", "deny shell(*)", "deny write(vendor/**)")
	f.expect(plugin("net"), "refused", "net(*)")
	f.expect(plugin("exec"), "refused", "shell(*)")
	f.expect(plugin("write"), "asks", "write(vendor/**)")
}

func TestAlwaysIsNotOfferedForCodeToCome(t *testing.T) {
	f := newFixture(t, Manual)
	f.expect(Request{Tool: "run_go", Access: Access{Capabilities: []string{"net"}, Source: "package x"}}, "asks")
	if len(f.asked[0].Rules) > 0 {
		t.Errorf("rules = %q", f.asked[0].Rules)
	}
}

func TestRefusalCarriesInstructions(t *testing.T) {
	_, _, err := newFixture(t, Manual).check(writing("a.txt"), Answer{Instructions: "use b.txt"})
	if err == nil || !strings.Contains(err.Error(), "use b.txt") {
		t.Errorf("err = %v", err)
	}
}

func TestFailingAskerRefuses(t *testing.T) {
	f := newFixture(t, Manual)
	f.gate.SetAsker(func(context.Context, Question) (Answer, error) { return Answer{Allow: true}, errors.New("gone") })
	if _, err := f.gate.Check(t.Context(), writing("a.txt")); err == nil {
		t.Error("the call was allowed")
	}
}

func TestOneQuestionAtATime(t *testing.T) {
	f := newFixture(t, Manual)
	synctest.Test(t, func(t *testing.T) {
		answers := make(chan Answer)
		var mu sync.Mutex
		var asked []string
		gate := NewGate(Options{Dirs: f.dirs, Store: f.store, Ask: func(_ context.Context, q Question) (Answer, error) {
			mu.Lock()
			asked = append(asked, q.Reason)
			mu.Unlock()
			return <-answers, nil
		}})
		results := make(chan error, 4)
		ask := func(ctx context.Context, req Request) {
			go func() {
				_, err := gate.Check(ctx, req)
				results <- err
			}()
			synctest.Wait()
		}
		cancelled, cancel := context.WithCancel(t.Context())
		ask(t.Context(), fetching("example.com"))
		ask(t.Context(), fetching("example.com"))
		ask(cancelled, fetching("example.org"))

		ask(t.Context(), reading("a.txt"))
		if err := <-results; err != nil {
			t.Errorf("a call that needs no question: %v", err)
		}
		cancel()
		if err := <-results; !errors.Is(err, errInterrupted) {
			t.Errorf("a cancelled wait: %v", err)
		}
		answers <- Answer{Allow: true, Always: true}
		if err := errors.Join(<-results, <-results); err != nil {
			t.Error(err)
		}
		if want := []string{"reaches example.com over the network"}; !slices.Equal(asked, want) {
			t.Errorf("asked %q, want %q", asked, want)
		}
	})
}

func BenchmarkCheckRead(b *testing.B) {
	benchmarkCheck(b, reading("pkg/b.go"))
}

func BenchmarkCheckCommand(b *testing.B) {
	benchmarkCheck(b, command("cd pkg && go test ./... 2>&1 | tail -5"))
}

func benchmarkCheck(b *testing.B, req Request) {
	f := newFixture(b, Auto, "allow shell(go test *)", "deny shell(git push *)", "deny read(secrets/**)")
	f.must(f.store.Trust())
	for b.Loop() {
		if _, err := f.gate.Check(b.Context(), req); err != nil {
			b.Fatal(err)
		}
	}
}
