package shelltool

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/trust"
)

func TestBlockedCommandsSayWhy(t *testing.T) {
	f := newFixture(t, inside)
	f.needs("git")
	f.write(".env", "TOKEN=plum")
	f.setUp("git init -q; touch a; git add a")
	const leave = `"unsandboxed": true`
	f.run("git commit -m one").failed("keeps .git read-only", leave)
	f.run("git commit -m one 2>&1 | tail -1").ok("keeps .git read-only", leave)
	f.run("touch ~/b").failed("write only to the workspace", leave)
	f.run("mkdir ~/.tool").failed("write(~/.tool/**)").lacks(leave)
	f.run("cat .env").failed("looked at .env", "read(.env)").lacks("plum", leave)
	f.run("grep -r TOKEN .").failed("looked at .env").lacks("read(.env)")
	f.run("test -f .env || echo no settings").ok("no settings", "looked at .env")
	f.run("echo x >/tmp/mentask-test-absent").ok("sandbox's own /tmp")
	f.run("mv .git g").failed("moved or removed", leave)
	f.run("echo {} >.mcp.json").failed(".mcp.json is protected", leave)
	f.run("test -e .mcp.json").failed().lacks(leave)
	f.grant = readOnly
	f.run("touch b").failed("read-only sandbox")
	f.run("echo Read-only file system").ok().lacks(leave)
	f.grant = outside
	f.run("git commit -qm one && cat .env").ok("plum")
	f.run("echo Permission denied; false").failed().lacks(leave)
}

func TestBlockedDownloadSaysWhy(t *testing.T) {
	f := newFixture(t, inside)
	f.needs("curl")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("plum")) }))
	defer server.Close()
	f.run("curl -s "+server.URL).failed("net("+server.Listener.Addr().String()+")", `"unsandboxed": true`)
	f.grant = outside
	f.run("curl -s " + server.URL).ok("plum")
}

// Each setting names a program that says RAN, where git passes it on.
const armedRepository = `
arm() {
	git init -q; echo one >a.f; echo one >a.p; echo one >a.t; echo one >a.c; echo one >a.x
	printf '%s\n' "*.f filter=$1" "*.p filter=$1.P" "*.t diff=$1" "*.c diff=c$1" >.gitattributes
	git add . 2>/dev/null; git commit -qm one
	for f in a.?; do echo two >"$f"; done
}
set_up() {
	git config include.path more
	git config -f .git/more "filter.$1.clean" 'echo RAN clean >&2; cat'
	git config "filter.$1.required" true
	git config "filter.$1.P.process" 'sh -c "echo RAN process >&2"'
	git config "diff.$1.textconv" 'echo RAN textconv >&2; cat'
	git config "diff.c$1.command" 'echo RAN command'
	git config diff.external 'echo RAN external'
	git config core.fsmonitor 'echo RAN fsmonitor >&2; false'
	git config core.pager 'echo RAN pager'
}
mkdir sub ../far
(cd sub; arm inner); (cd ../far; arm far); arm outer
(cd sub; set_up inner); (cd ../far; set_up far); set_up outer
`

func TestReadingGitRunsNoPrograms(t *testing.T) {
	f := newFixture(t, inside, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=user.own", "GIT_CONFIG_VALUE_0=kept")
	f.needs("git")
	f.setUp(armedRepository)
	// The control: the settings do fire where they are not overridden.
	f.run("git -p log -1; for f in a.?; do git diff $f; done; git log -p a.t").
		ok("RAN clean", "RAN process", "RAN textconv", "RAN command", "RAN external", "RAN fsmonitor").lacks("RAN pager")
	for _, f.grant = range []trust.Grant{readOnly, {ReadOnly: true, Unsandboxed: true}} {
		f.run("git status --short").ok("M a.f", "M a.p").lacks("RAN")
		for _, line := range []string{"git diff", `g"i"t diff`, "git -p diff --submodule=diff", "cd sub && git diff", "git -C ../far diff"} {
			f.run(line).ok("+++ b/a.c", "+++ b/a.x", "-one\n+two").lacks("RAN")
		}
		f.run("git log -p; git blame a.t; git config user.own").ok("kept").lacks("RAN")
	}
}

func TestTestRunnersWorkUnasked(t *testing.T) {
	if testing.Short() {
		t.Skip("starts real toolchains")
	}
	env := []string{"PATH=" + os.Getenv("PATH"), "GOTOOLCHAIN=local", "npm_config_update_notifier=false"}
	// The cache that built this test spares compiling net/http again.
	if out, err := exec.Command("go", "env", "GOCACHE", "GOFLAGS", "CGO_ENABLED").Output(); err == nil {
		values := strings.Split(string(out), "\n")
		env = append(env, "GOCACHE="+values[0], "GOFLAGS="+values[1], "CGO_ENABLED="+values[2])
	}
	for _, c := range []struct{ line, want string }{{"go test ./...", "ok"}, {"npm test", "served"}, {"pytest -q", "1 passed"}} {
		program, _, _ := strings.Cut(c.line, " ")
		t.Run(program, func(t *testing.T) {
			f := newFixture(t, inside, env...)
			f.needs(program)
			f.must(os.CopyFS(f.Workspace, os.DirFS(filepath.Join("testdata", program))))
			f.write(".env", "TOKEN=plum")
			if program == "go" {
				f.write("go.mod", "module sample\ngo 1.22\n") // in testdata it would hide the folder from a module download
			}
			f.call("run_shell_command", args{"command": c.line, "timeout": 600}).ok(c.want)
		})
	}
}
