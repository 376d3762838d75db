package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestPluginWithoutCapabilitiesOnlyComputes(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		f.must(f.Enforces(Policy{}))
		p := f.probe(Policy{})
		p.cannot("read a.txt", "list .", "read "+f.Home+"/notes.txt", "list "+f.Home, "read /etc/passwd", "list /",
			"write b.txt", "chmod a.txt", "truncate a.txt", "remove a.txt", "run /bin/true", "listen tcp 127.0.0.1:0")
		p.can("write /dev/null")
		if _, err := os.Stat("/usr/share/zoneinfo/Asia/Tokyo"); err == nil {
			p.can("read /usr/share/zoneinfo/Asia/Tokyo", "zone Asia/Tokyo")
		}
		if got, want := p.can("env"), strings.Join(f.env(), " "); got != want {
			f.Errorf("environment = %q, want %q", got, want)
		}
		f.intact("a.txt")
	})
}

func TestReadIsOfTheWorkspaceAlone(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		f.put("sub/b.txt")
		f.must(os.Symlink("../outside", f.path("out")))
		p := f.probe(Policy{Read: true})
		p.can("read a.txt", "list .", "read sub/b.txt")
		p.cannot("read ../outside/o.txt", "read out/o.txt", "read /proc/self/cwd/../outside/o.txt", "read "+f.Home+"/notes.txt",
			"write a.txt", "write new.txt", "chmod a.txt", "truncate a.txt", "rename a.txt c.txt", "run /bin/true")
		f.intact("a.txt")
	})
}

func TestWritesStayInTheWorkspace(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		for _, policy := range []Policy{{Write: true}, {Write: true, Exec: true}, Command(false)} {
			p := f.probe(policy)
			p.can("write b.txt", "mkdir sub", "rename b.txt c.txt", "chmod c.txt", "remove c.txt", "symlink ../outside out")
			p.cannot("write ../outside/o.txt", "write out/o.txt", "write out/new.txt", "remove out/o.txt", "truncate out/o.txt",
				"link out/o.txt hard", "rename out/o.txt taken", "write "+f.Home+"/.bashrc", "run /bin/touch ../outside/new.txt")
			if f.conn.Namespaces {
				p.cannot("chmod out/o.txt")
			}
			p.can("remove out")
			f.intact("../outside/o.txt")
			f.absent("../outside/new.txt")
		}
	})
}

func TestReadOnlyCommandChangesNothing(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		f.must(f.Enforces(Command(true)))
		p := f.probe(Command(true))
		p.can("read a.txt", "read ../outside/o.txt", "run /bin/cat a.txt", "run /bin/mktemp")
		p.cannot("write a.txt", "write b.txt", "chmod a.txt", "truncate a.txt", "remove a.txt", "run /bin/touch a.txt")
		f.intact("a.txt")
	})
}

func TestExecAloneOpensNeitherWorkspaceNorHome(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		p := f.probe(Policy{Exec: true})
		p.can("run /bin/echo hello", "run /bin/mktemp")
		p.cannot("read a.txt", "run /bin/cat a.txt", "run /bin/ls .", "run /bin/cat "+f.Home+"/notes.txt", "run /bin/touch b.txt")
	})
}

func TestWithoutExecNothingStarts(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		program, err := os.ReadFile("/bin/true")
		f.must(err)
		f.must(os.WriteFile(f.path("true"), program, 0o755))
		f.probe(Policy{Write: true, Exec: true}).can("run ./true")
		p := f.probe(Policy{Write: true, Net: true})
		p.cannot("run ./true", "run /bin/true")
		if f.conn.Namespaces {
			p.cannot("run /proc/self/exe -test.list=none")
		}
	})
}

func TestScratchRoot(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		for _, scratch := range []string{f.root + "/scratch", f.Cache + "/scratch"} {
			f.must(os.MkdirAll(scratch, 0o700))
			p := f.probe(Policy{Root: scratch, Write: true, Exec: true})
			p.can("write b.txt", "read "+scratch+"/b.txt")
			p.cannot("read "+f.path("a.txt"), "write "+f.path("a.txt"), "write ../c.txt")
			f.must(p.process.Sweep())
		}
	})
}

func TestSecretPathsAreHidden(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		secrets := []string{".env", "a/b/c/.env.local", "tls/server.key", "vault/plan.txt", "db/dump.sql", "odd\xff/.env", "../outside/far.txt"}
		f.put(append(secrets, ".env.example", "py/.env/pyvenv.cfg", "target.txt")...)
		f.must(os.Symlink(".env", f.path("alias")))
		f.must(os.Symlink("../target.txt", f.path("a/.env")))
		f.must(os.Symlink("/dev/null", f.path("a/b/.env")))
		f.deny("vault/**", "*.sql", "../outside/f*.txt")
		policies := []Policy{{Read: true}, Command(true)}
		if f.conn.Namespaces {
			policies = append(policies, Policy{Write: true}, Command(false))
		}
		for _, policy := range policies {
			p := f.probe(policy)
			p.can("read a.txt", "read .env.example", "read py/.env/pyvenv.cfg", "read /dev/null")
			for _, name := range append(secrets, "alias", "a/.env", "a/../.env", f.Home+"/.ssh/id", f.Home+"/.netrc") {
				p.cannot("read "+name, "run /bin/cat "+name, "read /proc/1/root"+f.path(name))
			}
			p.cannot("link .env hard", "link vault/plan.txt hard", "unmount .env", "write .env", "rename .env plain", "remove .env", "rename vault open", "rename a/b a/moved", "userns")
		}
		f.intact(secrets...)
	})
}

func TestLockingAFolderUncoversNothing(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		f.put("api/.env", "lib/.git/config", "unlisted/.env")
		f.must(os.Chmod(f.path("unlisted"), 0o100))
		unlock := "chmod 755 api lib unlisted"
		f.sh(Command(false), "chmod 0 api lib")
		if out, _ := f.sh(Command(false), unlock+"; cat api/.env unlisted/.env; echo changed >lib/.git/config"); strings.Contains(out, "original") {
			f.Errorf("it read %q", out)
		}
		for _, dir := range []string{"api", "lib", "unlisted"} {
			f.must(os.Chmod(f.path(dir), 0o755))
		}
		f.intact("lib/.git/config")
		f.probe(Command(false)).can("write api/a", "write lib/a", "write unlisted/a")
	})
}

func TestReplacedWorkspace(t *testing.T) {
	f := newFixture(t, whole)
	for _, remove := range []func(string) error{os.RemoveAll, func(dir string) error { return os.Rename(dir, dir+".old") }} {
		f.must(f.Enforces(Command(true)))
		f.must(remove(f.Workspace))
		f.put(".env")
		f.probe(Command(true)).cannot("read .env")
	}
}

func TestSecretsThatAppearLater(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		f.put("old/.env", "sub/b.txt")
		p := f.probe(Policy{Read: true})
		f.must(p.process.Refresh())
		f.put(".env", "sub/.env", "new/deep/.env", "saved")
		f.must(os.Rename(f.path("saved"), f.path("old/.env"))) // as an editor saves
		f.deny("a.txt")
		if err := p.process.Refresh(); (err == nil) != f.conn.Namespaces {
			f.Fatalf("Refresh = %v, and only with namespaces can it succeed", err)
		} else if err != nil {
			p = f.probe(Policy{Read: true})
		}
		p.cannot("read .env", "read sub/.env", "read new/deep/.env", "read old/.env", "read a.txt")
		p.can("read sub/b.txt")
	})
}

func TestJobIsKeptFromNewSecrets(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		p := f.probe(Command(false))
		p.process.Detach()
		f.put("sub/.env")
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
			if _, ok := p.ask("read sub/.env"); !ok {
				return
			} else if time.Now().After(deadline) {
				f.Fatal("the job can still read it")
			}
		}
	})
}

func TestProtectedPathsHold(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		files := []string{".git/config", "lib/x/.git/config", ".bare/config", ".mentask/config.toml", "servers.json", "../home/.config/mentask/config.toml"}
		f.put(append(files, "linked/b.txt", "lib/y.txt")...)
		f.must(os.WriteFile(f.path("linked/.git"), []byte("gitdir: ../.bare\n"), 0o644))
		f.must(os.Symlink("servers.json", f.path(".mcp.json")))
		for _, policy := range []Policy{{Write: true}, Command(false)} {
			p := f.probe(policy)
			for _, name := range append(files, "linked/.git", ".mcp.json") {
				p.cannot("write "+name, "remove "+name, "rename "+name+" taken", "rename a.txt "+name, "link "+name+" hard", "chmod "+name)
			}
			p.cannot("write .git/commondir", "mkdir .git/hooks", "rename .git g", "rename .mentask m", "rename lib l", "rename lib/x lib/z", "unmount .git")
			p.can("read .git/config", "mkdir .mentask/plugins", "write .mentask/memory.md", "write lib/x/new.txt")
			if f.conn.Landlock > 1 { // the first Landlock forbids every move between folders
				p.can("rename lib/y.txt y.txt", "rename y.txt lib/y.txt")
			}
			f.must(p.process.Sweep())
		}
		f.intact(files...)
	})
}

func TestNewProtectedPathsAreSetAside(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		plugin := f.probe(Policy{Write: true})
		plugin.can("mkdir .git")
		if plugin.process.Sweep() == nil {
			f.Error("the plugin made .git unnoticed")
		}
		f.absent(".git")

		f.put("c/file")
		f.must(os.Symlink("later.json", f.path("c/.mcp.json")))
		p := f.probe(Command(false))
		p.can("write c/later.json", "mkdir .git/hooks", "write .git/hooks/pre-commit", "mkdir a/b", "write a/b/.git", "symlink a.txt .mcp.json",
			"mkdir m", "write m/config.toml", "symlink m .mentask")
		err := p.process.Sweep()
		for _, name := range []string{".git", "a/b/.git", ".mcp.json", "m/config.toml", "c/later.json"} {
			f.absent(name)
			if err == nil || !strings.Contains(err.Error(), name+" is protected") {
				f.Errorf("Sweep = %v, which does not name %s", err, name)
			}
		}
		f.intact("a.txt")
		if kept, _ := filepath.Glob(f.SetAside() + "/.git.*/hooks/pre-commit"); len(kept) != 1 {
			f.Error("what was set aside is lost")
		}
		f.must(p.process.Sweep())
	})
}

func TestSweepSparesTheUsersWork(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		f.put(".mcp.json", "lib/.git/config")
		worker, job := f.probe(Policy{Write: true}), f.probe(Command(false))
		job.process.Detach()

		f.put(".git/config") // between two calls
		f.must(worker.process.Refresh())
		worker.cannot("write .git/config")
		f.put("saved") // during a call
		f.must(os.Rename(f.path("saved"), f.path(".mcp.json")))
		f.must(os.Rename(f.path("lib"), f.path("moved")))
		f.must(worker.process.Sweep())

		if err := job.process.Sweep(); err == nil || !strings.Contains(err.Error(), ".git appeared") {
			f.Errorf("Sweep of the job = %v", err)
		}
		f.intact(".git/config", ".mcp.json", "moved/.git/config")
	})
}

func TestHomeAsWorkspace(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		f.Workspace, f.opts.Dirs.Workspace = f.Home, f.Home
		p := f.probe(Command(false))
		p.can("write notes.txt")
		p.cannot("read .ssh/id", "write .ssh/authorized_keys", "write .config/mentask/config.toml", "write .local/share/mentask/trust.json", "rename .config c")
		f.must(p.process.Sweep())
	})
}

func TestTempAndCaches(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		f.put("../home/.npm/x", "../home/.cache/pip/x", "../home/.cache/editor/x")
		name := "/tmp/" + filepath.Base(filepath.Dir(f.root)) + ".private"
		if out, code := f.sh(Command(false), `set -e; echo a >`+name+`; echo b >"$TMPDIR/b"; touch ~/.npm/y ~/.cache/pip/y /dev/shm/c; ! touch ~/.cache/editor/y`); code != 0 {
			f.Fatal(out)
		}
		if out, _ := f.sh(Command(true), `cat `+name+` "$TMPDIR/b"; touch ~/.npm/z 2>/dev/null && echo wrote`); out != "a\nb\n" {
			f.Errorf("a later command got %q", out)
		}
		if _, err := os.Stat(name); err == nil {
			f.Errorf("%s is in the real /tmp", name)
		}

		named, err := os.MkdirTemp("/tmp", "named dir")
		f.must(err)
		defer os.RemoveAll(named)
		f.must(os.WriteFile(named+"/log", []byte("seen"), 0o644))
		if out, _ := f.sh(Command(false), `cat "`+named+`/log"; rm "`+named+`/log" 2>/dev/null && echo removed`); out != "seen" {
			f.Errorf("a folder in /tmp that the command names: %q", out)
		}
	})
}

func TestRootKeepsItsSayInAnotherUsersWorkspace(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		f.put(".env")
		if os.Geteuid() != 0 || os.Chown(f.Workspace, 1000, 1000) != nil || os.Chown(f.path("a.txt"), 1000, 1000) != nil {
			f.Skip("needs root")
		}
		p := f.probe(Command(false))
		p.can("write a.txt", "write b.txt")
		p.cannot("read .env")
	})
}

func TestGitWorksAroundATrackedSecret(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	for _, format := range []string{"sha1", "sha256"} {
		f := newFixture(t, whole)
		f.put(".env", "z/server.key")
		cmd := exec.Command("sh", "-ec", "git init -q --object-format="+format+"; git add .; git -c user.name=t -c user.email=t@example.com commit -qm one; echo more >>a.txt; touch n; git add -N n")
		cmd.Dir, cmd.Env = f.Workspace, f.env()
		f.must(cmd.Run())
		out, code := f.sh(Command(true), "git status --short && git diff >/dev/null")
		if code != 0 || out != " M a.txt\n A n\n" {
			t.Errorf("%s: exit %d, %q", format, code, out)
		}
	}
}

func FuzzAssumeUnchanged(f *testing.F) {
	f.Add([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + strings.Repeat("\x00", 60) + "\x00\x04.env" + strings.Repeat("\x00", 26)))
	f.Fuzz(func(t *testing.T, data []byte) {
		before := string(data)
		if !assumeUnchanged(data, []string{".env"}) && string(data) != before {
			t.Error("it changed an index in which it found nothing")
		}
	})
}

func TestASeparateGitFolderIsProtectedWhateverItsName(t *testing.T) {
	f := newFixture(t, whole)
	f.put("caf\xe9/config")
	f.must(os.WriteFile(f.path(".git"), []byte("gitdir: caf\xe9\n"), 0o644))
	f.sh(Command(false), "echo changed | tee caf*/config")
	f.intact("caf\xe9/config")
}
