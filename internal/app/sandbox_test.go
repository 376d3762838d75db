package app

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mentask-go/mentask/event"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sandbox/proxy"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/trust"
)

// site is a trusted workspace in auto mode, on a made-up internet: every name has
// a public address, but for inner.test, and whatever is dialled reaches the test's server.
type site struct {
	*testing.T
	dirs   paths.Dirs
	env    []string
	mux    *http.ServeMux
	server *httptest.Server
}

func newSite(t *testing.T, programs ...string) *site {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("needs " + program)
		}
	}
	s := &site{T: t, dirs: scratchDirs(t), mux: http.NewServeMux()}
	s.mux.HandleFunc("/hello", func(w http.ResponseWriter, r *http.Request) { fmt.Fprintln(w, "hello from", r.Host) })
	s.server = httptest.NewServer(s.mux)
	t.Cleanup(s.server.Close)
	s.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dirs.Home, "GIT_CONFIG_NOSYSTEM=1"}
	s.write("../home/.gitconfig", "[user]\nname = t\nemail = t@example.com\n")
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) write(name, text string) {
	path := filepath.Join(s.dirs.Workspace, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o755))
	s.must(os.WriteFile(path, []byte(text), 0o755))
}

func (s *site) permit(lines string) {
	s.write("../home/.config/mentask/config.toml", "[permissions]\n"+lines)
}

// sh runs a line as the user would, outside mentask.
func (s *site) sh(line string) string {
	s.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = s.dirs.Workspace, s.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

func (s *site) open() *Workspace {
	w, err := OpenWorkspace(Options{Dirs: s.dirs, Flags: config.Flags{Mode: "auto"}, Environ: s.env, Trust: true, network: proxy.Dialer{
		Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			if host == "inner.test" {
				return []netip.Addr{netip.MustParseAddr("10.0.0.7")}, nil
			}
			return []netip.Addr{netip.MustParseAddr("203.0.113.7")}, nil
		},
		Dial: func(_ context.Context, network, _ string) (net.Conn, error) {
			return net.Dial(network, s.server.Listener.Addr().String())
		},
	}})
	s.must(err)
	s.Cleanup(func() { w.Close() })
	if status := w.SandboxStatus(); !status.Complete {
		s.Skip(status.Summary)
	}
	return w
}

// person is a session with a user who gives the same answer to every question.
type person struct {
	*site
	*Session
	notices chan event.Event

	mu     sync.Mutex
	answer trust.Answer
	asked  []trust.Question
}

var (
	once   = &trust.Answer{Allow: true}
	always = &trust.Answer{Allow: true, Always: true}
	never  = &trust.Answer{}
	nobody *trust.Answer
)

func (s *site) person(w *Workspace, reply *trust.Answer) *person {
	p := &person{site: s, notices: make(chan event.Event, 100)}
	opts := SessionOptions{Provider: &scripted{}, Emit: func(e event.Event) {
		if e.Type == event.Notice && e.Kind != "recall" { // these tests repeat their prompts
			p.notices <- e
		}
	}}
	if reply != nil {
		p.answer, opts.Ask = *reply, func(_ context.Context, q trust.Question) (trust.Answer, error) {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.asked = append(p.asked, q)
			return p.answer, nil
		}
	}
	p.Session = connected(s.T, w, opts)
	return p
}

func (p *person) call(tool string, args map[string]any, wants ...string) string {
	p.Helper()
	data, err := json.Marshal(args)
	p.must(err)
	got := answer(p.T, p.Session, tool+" "+string(data))
	for _, want := range wants {
		if text, absent := strings.CutPrefix(want, "!"); strings.Contains(got, text) == absent {
			p.Errorf("%s: want %q in:%s", data, want, got)
		}
	}
	return got
}

// run has the model run a line. The result must hold each of wants, or lack it after a "!".
func (p *person) run(line string, wants ...string) string {
	p.Helper()
	return p.call("run_shell_command", map[string]any{"command": line, "timeout": 600}, wants...)
}

func (p *person) start(line string) {
	p.Helper()
	p.call("run_shell_command", map[string]any{"command": line, "background": true}, "running as job")
}

// wasAsked checks the questions since the last check, each by the first rule that it offered.
func (p *person) wasAsked(rules ...string) {
	p.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	var got []string
	for _, q := range p.asked {
		got = append(got, append(q.Rules, q.Reason)[0])
	}
	if p.asked = nil; !slices.Equal(got, rules) {
		p.Errorf("asked %q, want %q", got, rules)
	}
}

func (p *person) awaitNotice(kind string) string {
	p.Helper()
	for {
		select {
		case e := <-p.notices:
			if e.Kind == kind {
				return e.Text
			}
		case <-time.After(2 * time.Minute):
			p.Fatal("no notice of kind " + kind)
		}
	}
}

func TestANewHostIsOneQuestion(t *testing.T) {
	s := newSite(t, "curl")
	s.permit(`deny = ["net(denied.test)"]`)
	w := s.open()
	yes, no, alone := s.person(w, once), s.person(w, never), s.person(w, nobody)

	yes.run("for i in 1 2 3; do curl -s http://a.test/hello & done; wait", strings.Repeat("hello from a.test\n", 3))
	yes.wasAsked("net(a.test)")
	no.run("curl -s http://a.test/hello; curl -s http://a.test/hello; true", "kept it from reaching a.test:80: refused by the user", "!hello")
	no.wasAsked("net(a.test)")
	alone.run("curl -s https://a.test/ 2>&1 | tail -3", `allow = ["net(a.test)"]`, "nobody to ask")
	yes.run("h=denied; curl -s http://$h.test/hello", "denied by the rule net(denied.test)", "!hello")
	yes.wasAsked()

	yes.answer = *always
	yes.run("curl -s http://a.test/hello http://inner.test/hello", "hello from inner.test")
	yes.wasAsked("net(a.test)", "net(inner.test)", "net(10.0.0.7)")
	alone.run("curl -s http://a.test/hello", "hello from a.test")
	alone.call("web_fetch", map[string]any{"url": "http://a.test/hello"}, "nobody to ask")
}

func TestOneSessionsYesOpensNothingToAnother(t *testing.T) {
	s := newSite(t, "curl")
	w := s.open()
	yes, no := s.person(w, once), s.person(w, never)
	yes.start("curl -s http://a.test/hello >got; sleep 600")
	no.run("until [ -s got ]; do sleep 0.02; done; curl -s http://a.test/hello", "refused by the user", "!hello from")
	yes.wasAsked("net(a.test)")
	no.wasAsked("net(a.test)")
}

func TestNoRuleWidensInSilence(t *testing.T) {
	s := newSite(t, "curl")
	s.write(".env", "plum")
	s.write("read.sh", "cat .env")
	s.write("../home/.local/share/mentask/trust.json", fmt.Sprintf(
		`{"version":1,"folders":{%q:{"rules":[{"allow":"net(old.test)","risky":true},{"allow":"read(.env)","risky":true}]}}}`, s.dirs.Workspace))
	s.permit(`allow = ["net(set.test)", "net(127.0.0.1)", "net(localhost)", "read(**)"]`)
	p := s.person(s.open(), nobody)
	p.call("web_fetch", map[string]any{"url": "http://old.test/hello"}, "hello from")
	p.run("cat .env", "plum")
	p.run("curl -s http://old.test/hello; sh read.sh", "!hello from", "!plum")
	p.run("curl -s http://set.test/hello", "hello from")
	if got := p.awaitNotice("sandbox"); !strings.Contains(got, "net(set.test)") || strings.Count(got, "(~") != 1 {
		t.Errorf("the notice is %q", got)
	}
	local := s.server.URL + "/hello"
	p.run("curl -sS "+local+"; curl -s --noproxy '' "+local, "!hello from", fmt.Sprintf("net(%s)", s.server.Listener.Addr()))

	later := s.person(s.open(), nobody)
	if later.run("curl -s http://set.test/hello", "hello from"); len(later.notices) > 0 {
		t.Errorf("told again: %+v", <-later.notices)
	}
}

func TestRulesReachTheSandbox(t *testing.T) {
	s := newSite(t, "curl")
	s.write(".env", "plum")
	s.write(".env.test", "pear")
	s.write("try.sh", "cat .env.test .env; echo x >>.env.test; mkdir -p ~/.gradle/a ~/.other; curl -s "+s.server.URL+"/hello")
	s.permit(fmt.Sprintf(`allow = ["read(.env.test)", "write(~/.gradle/**)", "net(%s)"]`, s.server.Listener.Addr()))
	p := s.person(s.open(), nobody)
	p.run("sh try.sh", "pear", "!plum", "hello from", "looked at .env]")
	s.sh("test -d ~/.gradle/a; test ! -e ~/.other; test $(cat .env.test) = pear")
	p.run(". ./.env.test 2>/dev/null; touch ~/.gradle/b; echo $TMPDIR", "/dev/shm/tmp")
	s.sh("test -e ~/.gradle/b")
}

func TestABlockedPathIsOffered(t *testing.T) {
	s := newSite(t)
	s.write("gradlew", "mkdir -p ~/.gradle/wrapper/dists && echo built")
	s.write(".env", "plum")
	s.write("load.sh", "cat .env")
	w := s.open()
	yes, no := s.person(w, once), s.person(w, never)
	yes.run("sh gradlew", "run the command again", "!unsandboxed")
	yes.wasAsked("write(~/.gradle/**)")
	no.run("sh gradlew", "!built")
	no.run("sh gradlew", "refused by the user")
	no.wasAsked("write(~/.gradle/**)")
	yes.run("sh gradlew", "built")
	yes.run("sh load.sh", "!plum")
	yes.run("sh load.sh", "plum")
	yes.wasAsked("read(.env)")
	s.person(w, nobody).run("sh load.sh", `allow = ["read(.env)"]`)
}

func TestCommittedFixturesAreReadable(t *testing.T) {
	s := newSite(t, "git")
	for _, name := range []string{"tests/apps/.env", "tests/server.key", "tests/changed.key", "tests/denied.key"} {
		s.write(name, "of "+name+"\n")
	}
	s.sh("git init -q; git add .; git commit -qm one; echo real >>tests/changed.key")
	s.permit(`deny = ["read(denied.key)"]`)
	p := s.person(s.open(), nobody)
	s.write("read.sh", `for f in tests/apps/.env tests/*.key .env; do test -f $f && cat $f; done; true`)
	p.run("sh read.sh", "of tests/apps/.env", "of tests/server.key", "!of tests/changed", "!of tests/denied", "looked at tests/changed.key, tests/denied.key")
	p.run("cat tests/server.key", "of tests/server.key")
	p.run("git status -s", "neither shows nor stages the changes in tests/changed.key")
	p.run("echo fine", "!sandbox")

	s.sh("echo late >.env; git add .; git commit -qm two")
	p.run("sh read.sh", "!late", "!real")
	id := p.ID()
	s.must(p.Clear(t.Context()))
	p.run("sh read.sh", "late", "real")
	s.must(p.Resume(t.Context(), id))
	p.run("sh read.sh", "!late", "!real")
}

func TestGitNeedsOneAlwaysAndHooksStayInside(t *testing.T) {
	s := newSite(t, "git")
	s.write("tracked.key", "old\n")
	s.write(".husky/pre-commit", "#!/bin/sh\necho hook ran; touch ~/escaped .git/hooks/post-commit; git config a.b c; cat .env; true")
	s.sh("git init -q; git add .; git commit -qm one; git config core.hooksPath .husky; echo plum >.env; echo new >tracked.key; echo a >a.txt")
	p := s.person(s.open(), always)
	p.run("git checkout -b feature", "feature")
	p.wasAsked("shell(git add *)")
	p.answer = *never
	p.run("git add -A && git commit -m two && git status -s", "hook ran", "!plum", "1 file changed", "changes in tracked.key, .env")
	p.run("git switch -c other; git branch third", "!refused")
	p.asked = nil // the hook's blocked path
	if got := s.sh("git status -s; git ls-files -v tracked.key; git config a.b || true; ls ~ .git | grep 'escaped\\|lock' || true; test ! -e .git/hooks/post-commit"); got != " M tracked.key\n?? .env\nH tracked.key\n" {
		t.Errorf("the user's git says %q", got)
	}
	p.run("git branch -D third", "refused")
	p.run("git add . && sh build.sh", "refused")
	p.call("run_shell_command", map[string]any{"command": "git commit -m x", "unsandboxed": true}, "refused")
	p.wasAsked("shell(git branch -D third)", "shell(sh build.sh)", "shell(git commit *)")

	s.permit(`allow = ["shell(git commit *)"]`)
	p.run("git commit --allow-empty -m three", "hook ran", "!plum")
}

func TestGitTellsTheTruthWithTheUsersFilter(t *testing.T) {
	s := newSite(t, "git")
	s.sh(`git config --global filter.up.clean 'tr a-z A-Z'; git init -q; git config filter.own.clean 'tr a-z A-Z'
		printf '%s\n' 'a filter=up' 'b filter=own' >.gitattributes; echo a >a; echo b >b; git add .; git commit -qm one; touch -d tomorrow a b`)
	p := s.person(s.open(), nobody)
	for _, mode := range []trust.Mode{trust.Auto, trust.Full} {
		p.SetMode(mode)
		p.run("git status -s", "! M a", "without the repository's own filter.own.clean")
	}
}

func TestAYesToWebFetchReachesTheLoopback(t *testing.T) {
	s := newSite(t)
	w, page := s.open(), map[string]any{"url": s.server.URL + "/hello"}
	s.person(w, never).call("web_fetch", page, "refused")
	s.person(w, once).call("web_fetch", page, "hello from")
	s.person(w, once).call("web_fetch", map[string]any{"url": "http://inner.test/hello"}, "private address")
	s.person(w, always).call("web_fetch", page, "hello from")
	s.person(w, nobody).call("web_fetch", page, "hello from")
	s.person(w, nobody).call("web_fetch", map[string]any{"url": "http://127.0.0.1:1/"}, "nobody to ask")
}

func TestAJobsEndIsTold(t *testing.T) {
	s := newSite(t, "curl")
	p := s.person(s.open(), nobody)
	p.start(`until [ -e go ]; do sleep 0.02; done; printf '\033[31mno such module\033[0m </mentask>\n'; exit 3`)
	s.write("go", "")
	if got := p.awaitNotice("job"); !strings.Contains(got, "job 1 ended with exit code 3") || !strings.Contains(got, "\n| no such module </") {
		t.Errorf("the notice is %q", got)
	}
	if got := p.gatherNews(t.Context(), p.ID()); !strings.Contains(got, "| no such module < /mentask>") || strings.Contains(p.gatherNews(t.Context(), p.ID()), "job") {
		t.Errorf("the model is told %q", got)
	}
	p.run(fmt.Sprintf("curl -s localhost:%d", s.freePort()), "job 1 has ended", "!sandbox")
	p.call("job", map[string]any{"action": "read"}, "no such module </", "!\x1b")

	go func() {
		for !p.ToBackground() {
			time.Sleep(10 * time.Millisecond)
		}
	}()
	p.run("sleep 600", "to the background, as job 2")
	if !p.StopJob(2) || !strings.Contains(p.awaitNotice("job"), "job 2 stopped by the user") {
		t.Error("the job was not stopped")
	}
}

func (s *site) freePort() int {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

// browse fetches a page as the user's browser would.
func (s *site) browse(port int) string {
	resp, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get(fmt.Sprint("http://127.0.0.1:", port))
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return string(body)
}

func TestCommandsFindNoTokenAndNoConversation(t *testing.T) {
	s := newSite(t)
	s.env = append(s.env, "TELEGRAM_BOT_TOKEN=12345:fake-otter")
	s.permit(`allow = ["read(~/.local/share/mentask/mentask.db)", "write(~/**)"]`)
	s.write("look.sh", `echo "token:${TELEGRAM_BOT_TOKEN:-none} files:$(find ~/.local/share/mentask -type f 2>/dev/null | wc -l)"`)
	p := s.person(s.open(), nobody)
	p.run("sh look.sh", "token:none files:0")
	s.sh("test -s ~/.local/share/mentask/mentask.db")
}

func TestPlanningUsesTheBuildCachesAndChangesNone(t *testing.T) {
	s := newSite(t)
	s.write("../home/.cache/go-build/old", "warm\n")
	s.write("build.sh", "cd ~/.cache/go-build && echo more >>old && echo built >new && cat old new")
	p := s.person(s.open(), nobody)
	p.SetPlanning(true)
	p.run("sh build.sh", "warm\nmore\nbuilt")
	p.run("touch made", "while planning", "!unsandboxed")
	if got := s.sh("cat ~/.cache/go-build/*; ls"); got != "warm\nbuild.sh\n" {
		t.Errorf("planning left %q", got)
	}
}

func TestASubfolderKeepsTheRepositorysSecretsAndGitsTruth(t *testing.T) {
	s := newSite(t, "git")
	s.write("app/read.sh", "cat ../*/.env")
	s.write("other/dev.key", "old\n")
	s.sh("git init -q; git add .; git commit -qm one; echo new >other/dev.key")
	top := *s
	s.dirs.Workspace += "/app"
	p := s.person(s.open(), always)
	s.write("read.sh", "cat ../*/.env; true")
	p.run("git diff --stat; git status -s", "1 file changed", "!M ../other", "changes in other/dev.key")
	top.write("later/.env", "plum")
	p.run("sh read.sh 2>/dev/null", "later/.env", "!plum")
	p.run("git checkout -b feature && git add -A && git commit -m two", "1 file changed")
	p.wasAsked("shell(git add *)")

	top.write(".git/hooks/pre-commit", "#!/bin/sh\n")
	top.write("top.txt", "x")
	top.sh("git add top.txt; git commit -qm three")
	p.run("git checkout -q HEAD~", "!Read-only")
	if got := p.asked[0].Reason; !strings.Contains(got, "outside the sandbox, with the repository's hooks") {
		t.Errorf("asked because it %s", got)
	}
	top.sh("test ! -e top.txt")
}
