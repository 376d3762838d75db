package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestOpenedPaths(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		f.put(".env", ".env.test", "fixture.key", "../home/.aws/config", "../home/.aws/credentials", "../outside/.git/config", "../home/.local/share/mentask/mentask.db")
		shown := map[string]Visibility{
			f.path(".env.test"): Readable, f.path("fixture.key"): Ordinary, f.Home + "/.aws": InParts, f.Home + "/.aws/config": Readable,
			f.Data: Ordinary, f.Database(): Ordinary,
		}
		p := f.probeAs(Command(false), Spec{Opened: Opened{Writable: []string{f.path("../outside")}, Secret: func(path string) Visibility { return shown[path] }}})
		p.can("read .env.test", "write fixture.key", "read ../home/.aws/config", "write ../outside/new")
		p.cannot("read .env", "write .env.test", "read ../home/.aws/credentials", "write ../outside/.git/config", "write ../home/new", "read "+f.Database())
		f.probe(Command(false)).cannot("read .env.test", "write ../outside/new")
	})
}

func TestTouchedSecretsAreNamed(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		f.put(".env", "api/.env")
		p := f.probe(Command(false))
		check := func(want ...string) {
			f.Helper()
			if got, unwatched := p.process.Touched(); !slices.Equal(got, want) || len(unwatched) > 0 {
				f.Errorf("touched %q, want %q; unwatched %q", got, want, unwatched)
			}
		}
		p.can("read a.txt", "list .")
		check()
		check()
		p.cannot("read api/.env", "read ../home/.ssh/id")
		check(f.Home+"/.ssh", f.path("api/.env"))
		check()
		p.cannot("read .env")
		p.process.Kill()
		check(f.path(".env"))
	})
}

func TestWatchingNeverUncovers(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		f.put(".env", "api/.env")
		p := f.probe(Command(false))
		f.put("saved")
		f.must(os.Rename(f.path("saved"), f.path(".env")))
		f.must(p.process.Refresh())
		for range 4 {
			p.process.Touched()
		}
		p.cannot("read .env", "read api/.env")
	})
}

func (f *fixture) outsideSh(line string) {
	f.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		f.Skip("needs git")
	}
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir, cmd.Env = f.Workspace, f.env()
	if out, err := cmd.CombinedOutput(); err != nil {
		f.Fatalf("%v: %s", err, out)
	}
}

func TestAnOpenedRepositoryKeepsItsSettings(t *testing.T) {
	f := newFixture(t, whole)
	f.outsideSh("git init -q; git init -q lib")
	p := f.probeAs(Command(false), Spec{Opened: Opened{Repositories: []string{f.Workspace}}})
	p.can("write .git/COMMIT_EDITMSG", "write .git/commondir")
	p.cannot("write .git/config", "write .git/hooks/pre-commit", "rename .git/hooks .git/h", "rename .git g", "write lib/.git/COMMIT_EDITMSG")
	if err := p.process.Sweep(); err == nil || strings.Count(err.Error(), "is protected") != 1 {
		t.Errorf("Sweep = %v", err)
	}
	f.absent(".git/commondir")
	f.outsideSh("test -d .git; git status")
}

func TestHarmlessRepositoriesStay(t *testing.T) {
	f := newFixture(t, whole)
	f.outsideSh("git init -q")
	f.opts.Tracks = func(_, dir string) bool { return dir == f.path("tracked") }
	for _, c := range []struct {
		line, dir string
		stays     bool
	}{
		{"mkdir cache; : >cache/.git", "cache", true},
		{"echo gitdir: ../x >cache/.git", "cache", false},
		{"git init -q fresh", "fresh", true},
		{"git init -q tracked", "tracked", false},
		{"git init -q set; git -C set config core.fsmonitor x", "set", false},
		{"git init -q hooked; touch hooked/.git/hooks/pre-commit", "hooked", false},
	} {
		p := f.probe(Command(false))
		f.must(os.WriteFile(f.path("line.sh"), []byte(c.line), 0o644))
		p.can("run /bin/sh line.sh")
		if err := p.process.Sweep(); (err == nil) != c.stays || identify(f.path(c.dir+"/.git")).exists() != c.stays {
			t.Errorf("%s: Sweep = %v", c.line, err)
		}
	}
}

func TestAPublishedPort(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		server, other := f.probe(Command(false)), f.probe(Command(false))
		free, err := net.Listen("tcp", "127.0.0.1:0")
		f.must(err)
		address, port := free.Addr().String(), free.Addr().(*net.TCPAddr).Port
		server.can("listen tcp " + address)
		if got := fmt.Sprint(server.process.Ports(), other.process.Ports()); got != fmt.Sprintf("[%d] []", port) {
			f.Errorf("the ports are %s", got)
		}
		if !MachineListens(port) || server.process.Publish(port) == nil {
			f.Error("a port that is taken was published")
		}
		free.Close()
		f.must(server.process.Publish(port))
		other.can("send tcp " + address)
		if !MachineListens(port) {
			f.Error("it is not published")
		}
		server.process.Kill()
		if server.process.Touched(); MachineListens(port) {
			f.Error("it outlives its server")
		}
	})
}

func TestAppArmorProfileNamesThisProgram(t *testing.T) {
	self, _ := os.Executable()
	if got := newFixture(t, noUserns).Status().Profile; !strings.Contains(got, canonical(self)) {
		t.Errorf("the profile is %q", got)
	}
	if got := profileFor("/my tools/[x]/mentask"); !strings.Contains(got, `profile mentask "/my tools/\[x\]/mentask" flags`) {
		t.Errorf("the profile is %q", got)
	}
}
