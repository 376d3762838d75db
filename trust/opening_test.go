package trust

import (
	"os"
	"slices"
	"testing"
)

func opens(what string) Request {
	return Request{Tool: "run_shell_command", Access: Access{Command: "make"}, Opens: what}
}

func TestWhatRulesOpenToACommand(t *testing.T) {
	f := newFixture(t, Auto, "allow net(*)", "allow net(localhost:5432)", "allow net(127.0.0.1)", "allow net(10.0.0.7)", "allow listen(3000)",
		"allow run_shell_command", "deny net(a.test:22)", "ask net(b.test)", "deny listen(22)", "deny net(localhost:6379)", "allow net(127.0.0.1:6379)")
	for outcome, list := range map[string][]string{
		"runs":    {"net(a.test:443)", "net(127.0.0.1:5432)", "net([::1]:5432)", "net(10.0.0.7:80)", "listen(3000)"},
		"asks":    {"net(b.test:443)", "net(127.0.0.1:80)", "net(0.0.0.0:80)", "net(127.0.0.2:5432)", "net(10.0.0.8:80)", "listen(3001)", "write(~/.gradle/**)", "read(.env)"},
		"refused": {"net(a.test:22)", "net(127.0.0.1:6379)", "listen(22)", "net(a.test)", "shell(make)", "listen(x)"},
	} {
		for _, what := range list {
			f.expect(opens(what), outcome)
		}
	}
	f.gate.SetMode(ReadOnly)
	f.expect(opens("net(a.test:443)"), "refused")
}

func TestAGuestOpensOnlyPublicHosts(t *testing.T) {
	f := newFixture(t, Auto)
	f.gate.opts.Guest = true
	f.expect(opens("net(a.test:443)"), "asks")
	for _, what := range []string{"net(127.0.0.1:80)", "net(10.0.0.7:80)", "listen(3000)", "read(.env)", "write(~/.gradle/**)"} {
		f.expect(opens(what), "refused", "only the owner")
	}
}

// The file is as this version writes it, and must keep its meaning.
func TestSavedRulesKeepTheirReach(t *testing.T) {
	f := newFixture(t, Auto)
	f.write("../home/.local/share/mentask/trust.json")
	f.must(os.WriteFile(f.dirs.TrustFile(), []byte(`{"version": 1, "folders": {"`+f.dirs.Workspace+`": {"rules": [
		{"allow": "net(old.test)", "risky": true}, {"allow": "net(new.test)", "sandbox": true}]}}}`), 0o600))
	f.expect(fetching("old.test"), "runs")
	f.expect(opens("net(old.test:443)"), "asks")
	f.expect(fetching("new.test"), "asks")
	f.expect(opens("net(new.test:443)"), "runs")
}

func TestWhereGitWrites(t *testing.T) {
	in, out := Grant{Git: true}, Grant{Unsandboxed: true}
	f := newFixture(t, Auto)
	f.commitAll()
	f.must(f.store.Trust())
	check := func(outcome string, want Grant, lines ...string) {
		t.Helper()
		for _, line := range lines {
			if got := f.expect(command(line), outcome); got != want {
				t.Errorf("%q: grant = %+v, want %+v", line, got, want)
			}
		}
	}
	check("runs", in, "git fetch", "git fetch -p origin main")
	if _, _, err := f.check(command("git branch x"), Answer{Allow: true, Always: true}); err != nil || !slices.Contains(f.asked[0].Rules, "shell(git commit *)") {
		t.Fatal(err, f.asked)
	}
	check("runs", in, "git add -A && git commit -m x | tail -1", "git switch -c y", "git checkout -b z", "cd pkg && git add b.go")
	check("asks", in, "git add . && make", "git -c core.hooksPath=x commit", "X=1 git commit")
	check("asks", out, "git branch -D x", "git checkout -b x origin/x", "git push", "git fetch origin +main:main", "git fetch --upload-pack=x", "git add . && git push")
	f.expect(outside("git commit -m x"), "asks", "outside the sandbox")

	f.rules = append(f.rules, Rule{Effect: "allow", Text: "shell(git *)"})
	check("runs", out, "git commit -m x", "git merge x")
	f.write(".git/hooks/pre-commit")
	check("runs", in, "git commit -m x", "git merge x")
	f.git("config", "commit.gpgsign", "true")
	f.rules = nil
	f.expect(command("git commit -m x"), "asks", "with the repository's hooks")
}
