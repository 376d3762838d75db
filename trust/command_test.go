package trust

import (
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestChainOfAllowedCommandsDoesNotAsk(t *testing.T) {
	f := newFixture(t, Manual, "allow shell(cd *)", "allow shell(go test *)", "allow shell(tail *)")
	const chain = "cd pkg && go test ./... 2>&1 | tail -5"
	f.expect(command(chain), "runs")
	f.expect(command(chain+" | wc -l"), "runs") // wc only reads

	longer := command(chain + " | tally -l")
	if _, _, err := f.check(longer, Answer{Allow: true, Always: true}); err != nil {
		t.Fatal(err)
	}
	if q := f.asked[0]; q.Reason != "runs `tally -l`" || !slices.Equal(q.Rules, []string{"shell(tally -l)"}) {
		t.Errorf("asked %q with the rules %q", q.Reason, q.Rules)
	}
	f.gate = NewGate(f.gate.opts)
	f.expect(longer, "runs")
	if _, err := os.Stat(f.path(".mentask")); err == nil {
		t.Error("the rule was saved in the workspace")
	}

	elsewhere := f.gate.opts
	elsewhere.Store = NewStore(f.dirs.TrustFile(), f.path("pkg"), false)
	f.gate = NewGate(elsewhere)
	f.expect(longer, "asks")
}

func TestAlwaysSavesTheNarrowestRule(t *testing.T) {
	for line, want := range map[string]string{
		"go test ./pkg -run X":       "shell(go test *)",
		"timeout 9 npm run build -w": "shell(npm run build *)",
		"python3 -m pytest -x":       "shell(python3 -m pytest *)",
		"python3 -c 'print(1)'":      "shell(python3 -c print(1))",
		"uv run python x.py":         "shell(uv run python x.py)",
		"rm *.o":                     `shell(rm \*.o)`,
		"git checkout main":          "shell(git checkout main)",
		"git push origin main":       "shell(git push origin main)",
		"LD_PRELOAD=x go test":       "shell(LD_PRELOAD=x go test *)",
		"./run 'a b'":                "shell(./run 'a b')",
		"echo x > out.txt":           "write(out.txt)",
		"rm $x":                      "",
		"$cmd":                       "",
	} {
		f := newFixture(t, Manual)
		if _, _, err := f.check(command(line), Answer{Allow: true, Always: true}); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(f.asked[0].Rules, " "); got != want {
			t.Errorf("%s: rules %s, want %s", line, got, want)
		}
		if want != "" {
			f.expect(command(line), "runs")
		}
		f.expect(command("rm a.o b.c"), "asks")
	}
}

func TestAlwaysInsideTheSandboxDoesNotOpenIt(t *testing.T) {
	f := newFixture(t, Manual)
	if _, _, err := f.check(command("go test"), Answer{Allow: true, Always: true}); err != nil {
		t.Fatal(err)
	}
	f.expect(outside("go test"), "asks", "outside the sandbox")
}

// Each line is run by a real shell, to prove that it does run touch.
func TestDenyRuleSeesEveryPart(t *testing.T) {
	denied := []string{
		"touch mark", "  touch\tmark", "ls; touch mark", "ls\ntouch mark", "true && touch mark", "false || touch mark",
		"ls | touch mark", "touch mark & wait", "(touch mark)", "{ touch mark; }", "! touch mark; true",
		"echo $(touch mark)", "echo `touch mark`", `echo "a $(touch mark)"`, "cat <(touch mark)", "x=$(touch mark)",
		"echo ${x:-$(touch mark)}", "echo $((1 + $(touch mark; echo 1)))", "echo > $(touch mark; echo y)",
		"cat <<E\n$(touch mark)\nE", "cat <<< $(touch mark)", "[[ -n $(touch mark) ]]", "export x=$(touch mark)", "a=($(touch mark))",
		"if true; then touch mark; fi", "if false; then :; elif false; then :; else touch mark; fi",
		"for i in 1; do touch mark; done", "for i in $(touch mark); do :; done", "until touch mark; do :; done",
		"case a in a) touch mark;; esac", "f() { touch mark; }; f", "time touch mark", "coproc touch mark; wait",
		`\touch mark`, `'touch' mark`, `t"ou"ch mark`, "tou\\\nch mark", "{touch,mark}", "{,touch} mark", "$'touch' mark",
		"/usr/bin/touch mark", "/usr/bin/../bin/touch mark", "X=1 touch mark",
		"env touch mark", "env -i A=1 /usr/bin/touch mark", "env -u X touch mark", "env -S 'touch mark'", "command touch mark", "exec touch mark",
		"nice -n 5 touch mark", "nohup touch mark", "timeout -s KILL 5 touch mark", "timeout --signal KILL 5 touch mark", "stdbuf -o0 touch mark",
		"echo mark | xargs touch", "echo mark | xargs -n 1 -I % touch %", `find . -maxdepth 0 -exec touch mark \;`, `find . -maxdepth 0 -exec true \; -exec touch mark \;`,
		"sh -c 'touch mark'", "bash -ec 'ls; touch mark'", "bash -o pipefail -c 'touch mark'", "bash +e -c 'touch mark'", `sh -c "sh -c 'touch mark'"`,
		"sh <<E\ntouch mark\nE", "bash <<< 'touch mark'", "eval touch mark", "eval -- touch mark", "time -- touch mark", "eval 'ls; touch' mark", "trap 'touch mark' EXIT",
		"env timeout 5 nice sh -c 'env touch mark'", "touch mark\n)",
	}
	unknown := []string{
		"x=touch; $x mark", "$(echo touch) mark", `$'\x74ouch' mark`, "/usr/bin/touc? mark", "echo touch mark | sh", "echo touch mark | bash -s",
		`x='touch mark'; eval "$x"`, `x='touch mark'; sh -c "$x"`, "echo touch mark | xargs env", "echo touch | xargs -I % env % mark",
		"hash -p /usr/bin/touch ls; ls mark", "source <(echo touch mark)", "echo touch mark | . /dev/stdin", "x='5 touch'; timeout $x mark",
	}
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is not installed")
	}
	for want, lines := range map[string][]string{"refused": denied, "asks": unknown} {
		f := newFixture(t, Full, "deny shell(touch *)", "allow shell(*)")
		for _, line := range lines {
			f.expect(command(line), want, "shell(touch *)")

			cmd := exec.Command(bash, "-c", line)
			cmd.Dir, cmd.Env = f.dirs.Workspace, []string{"PATH=/usr/bin:/bin"}
			out, _ := cmd.CombinedOutput()
			if err := os.Remove(f.path("mark")); err != nil && isLinux {
				t.Errorf("%q does not run touch: %s", line, out)
			}
		}
	}
}

func TestDenyRuleLeavesMentionsAlone(t *testing.T) {
	f := newFixture(t, Auto, "deny shell(touch *)", "deny shell(git push *)")
	for _, line := range []string{
		"echo touch mark", "echo '$(touch mark)'", "cat <<'E'\n$(touch mark)\nE", "ls # touch mark", "touchy mark",
		"grep touch a.txt", "command -v touch", "git log --grep push", "echo $x", "go test $(go list ./...)",
	} {
		f.expect(command(line), "runs")
	}
	for _, line := range []string{"touch", "git push", "git -C pkg push -f", "git -c a=b --no-pager push", "sudo -u x git push", "npx git push"} {
		f.expect(command(line), "refused")
	}
	f.expect(command("git $verb"), "asks", "may match")
	f.expect(command("git -c alias.p=push p"), "asks", "may match")
}

func TestAPastedColonRuleForbidsNoLessAndAllowsNoMore(t *testing.T) {
	f := newFixture(t, Manual, "deny shell(git push:*)", "ask shell(ls:*)", "allow shell(make test:*)")
	f.expect(command("git push -f"), "refused")
	f.expect(command("ls"), "asks")
	f.expect(command("make test:unit"), "runs")
	f.expect(command("make test deploy"), "asks")
}

func TestAllowRuleCoversOnlyItsOwnCommand(t *testing.T) {
	f := newFixture(t, Manual, "allow shell(go test *)")
	for _, line := range []string{"go test", "go  test ./...", "CI=1 timeout 60 go test", "sh -c 'go test'", "go test >/dev/null 2>&1", "go test $(ls pkg)"} {
		f.expect(command(line), "runs")
	}
	for _, line := range []string{
		"go testx", "./go test", "'go test' x", "go test; make", "go test $(make)", "go test > a.txt", "sudo go test",
		"PATH=. go test", "env GOFLAGS=-toolexec=x go test", "PATH=.; go test", "export PATH=.; go test", "for PATH in .; do go test; done",
		"read PATH; go test", "printf -v PATH .; go test", ": ${PATH:=.}; go test", "go() { :; }; go test",
		"x='a[$(make)]'; go test $((x))", "bash -lc 'go test'", "go test ../outside.txt",
	} {
		f.expect(command(line), "asks")
	}
}

func TestCommandsKnownToRead(t *testing.T) {
	f := newFixture(t, ReadOnly)
	f.write(".venv/.env/bin/python")
	for _, line := range []string{
		"ls", "ls -la .env", "/bin/ls pkg", "pwd; echo $HOME", "cat a.txt pkg/*.go", "cat *", "head -n 5 < a.txt", "cd pkg && cat ../a.txt",
		"(cd pkg); cat a.txt", "grep -rn /etc/passwd .", "grep -e .env --exclude=.env -r pkg", "rg -g '*.go' x | sort | uniq -c",
		"find . -name '*.go' -not -path './x/*'", "sed -n '1,20p' a.txt", "sed -n '/^func/,/^}/p;s/a/b/g' a.txt", "awk -F: '{print $1}' a.txt",
		"jq .name a.txt", "diff <(sort a.txt) <(sort pkg/b.go)", "test -f .env && echo yes", "[ -d pkg ]", "ls /usr/bin", "date +%s",
		"git status -s", "git --no-pager -C pkg log -p -3", "git diff HEAD~1 -- a.txt", "git show HEAD:a.txt", "git branch -a", "git branch --list 'x*'",
		"git tag", "git stash list", "git remote -v", "git config --get user.name", "git diff --text", "ls 2>/dev/null >&2", "echo $((1+2))",
		"set -euo pipefail; ls", `cat "$PWD/a.txt"`, "go version", "grep -r x .venv/.env", "",
	} {
		if grant := f.expect(command(line), "runs"); grant != (Grant{ReadOnly: true}) {
			t.Errorf("%q: grant = %+v", line, grant)
		}
	}
	for _, line := range []string{
		"./ls", "pkg/cat a.txt", "LS", "PAGER=x git log", "ls > a.txt", "ls &> a.txt", "ls >& a.txt", "cat <> a.txt", "ls | tee a.txt", "env",
		"cat $f", "cat $(ls)", "ls | xargs cat", "cd $d; cat a.txt", "cd missing; cat ../outside.txt", "cd ..", "cd", "ls ..", "ls ~", "ls /",
		"sort -o a.txt a.txt", "sort -uo a.txt", "sort --out=a.txt", "sort --compress-program=x", "uniq a.txt b.txt", "xxd a.txt b.txt", "tree -o x",
		"find . -delete", `find . -exec rm {} \;`, "find . -fprint x", "find . $x", "rg --pre x y", "fd -x rm", "date -s now", "date 0101", "hostname x",
		"sed -i s/a/b/ a.txt", "sed -ni p a.txt", "sed 'w x' a.txt", "sed s/a/b/e a.txt", "sed 's/a/b/w x'", "sed -e p -e '1e id'", "sed -f x", "sed 's/[/]/p/w x/'",
		`awk 'BEGIN{system("x")}'`, `awk '{print > "x"}'`, "awk -f x", "jq -n env",
		"git branch x", "git branch -D x", "git tag v1", "git tag -d v1", "git stash", "git remote add a b", "git config a.b c", "git config --unset a.b", "git reflog expire",
		"git diff --output=x", "git log --ext-diff", "git grep -O x", "git -c core.pager=x log", "git --exec-path=. status", "git -C .. status", "git $x",
		":(){ :|:& };:", "[[ $a -eq 1 ]]", "echo ${!x}", "echo ${x@P}", "cat < /dev/tcp/example.com/80",
	} {
		f.expect(command(line), "refused")
	}
}

func TestFileNamedLikeAFlag(t *testing.T) {
	f := newFixture(t, ReadOnly)
	f.write("--output=x")
	f.expect(command("sort *"), "refused")
}

func TestPathsNamedInCommands(t *testing.T) {
	f := newFixture(t, Auto, "deny read(secrets/**)", "deny write(vendor/**)", "allow shell(cat *)", "allow shell(cp *)")
	f.write("secrets/db", "vendor/x/y.go", ".mentask/config.toml", ".git/config", "../home/.ssh/id_rsa")
	for phrase, lines := range map[string][]string{
		"secret": {
			"cat .env", "cat .e*", "cat .{env,x}", "cd pkg; cat ../.env", "grep x < .env", "cp .env x", "source .env", "git show HEAD:.env",
			"cat ~/.ssh/id_rsa", `cat "$HOME/.ssh/id_rsa"`, "tool --config=.env", "curl -d @.env localhost", "echo x >> .env", "dd if=.env",
		},
		"protected": {
			"echo x > .mentask/config.toml", "tee .mcp.json", "sed -i s/a/b/ .git/config", "rm -rf .mentask", "mv .mentask x", "cp pkg/config.toml .mentask",
			"cd .git && touch x", "ln -s a.txt .mentask/mcp.json", "dd of=.git/config", "sort -o .git/config a.txt", "env -C .git touch x",
		},
		"outside": {"cat ../outside.txt", "touch ../x", "echo x > ~/.bashrc", "cp a.txt ..", "tool ../outside.txt", "cd .. && ls", "sh -c 'rm ../outside.txt'"},
	} {
		for _, line := range lines {
			f.expect(command(line), "asks", phrase)
		}
	}
	for _, line := range []string{"cat secrets/db", "cat secrets/*", "ls secrets", "tar cf x secrets", "cd secrets"} {
		f.expect(command(line), "refused", "read(secrets/**)")
	}
	for _, line := range []string{"echo > vendor/a", "rm -r vendor", "mv a.txt vendor/", "rm -rf ."} {
		f.expect(command(line), "refused", "write(vendor/**)")
	}
	for _, line := range []string{"echo .env >> .gitignore", "tool /api/v1 --sep / x=/y", "/usr/bin/env make", "mkdir -p .mentask/plugins", "cp a.txt pkg/.env"} {
		f.expect(command(line), "runs")
	}
}

func TestTheSandboxHasATmpOfItsOwn(t *testing.T) {
	if !isLinux {
		t.Skip("there is no sandbox here")
	}
	f := newFixture(t, Auto, "allow shell(make *)")
	log := "/tmp/" + rand.Text() + ".log"
	if grant := f.expect(command("make > "+log+"; tail "+log), "runs"); grant != (Grant{}) {
		t.Errorf("grant = %+v", grant)
	}
	f.expect(outside("make > "+log), "asks", "outside the workspace")
	f.gate.SetMode(ReadOnly)
	f.expect(command("ls > "+log), "refused")
}

func TestWhereALineRuns(t *testing.T) {
	in, out := Grant{}, Grant{Unsandboxed: true}
	f := newFixture(t, Auto, "allow shell(git commit *)", "allow shell(npm install *)", "allow read(.env)")
	for _, c := range []struct {
		req     Request
		outcome string
		grant   Grant
	}{
		{command("make"), "runs", in},
		{command("pip install x"), "runs", in},
		{command("curl http://localhost:8080"), "runs", in},
		{command("npm install && ./postinstall"), "runs", in},
		{command("npm install | tail"), "runs", out},
		{command("git commit -m x && git status | cat a.txt"), "asks", out}, // the folder is not trusted
		{command("git commit -m \"$(cat <<'E'\nmessage\nE\n)\""), "runs", out},
		{command("git commit -m x && make"), "asks", out},
		{command("git commit -m x; grep -r KEY ."), "asks", out},
		{command("git commit -m x; cat $f"), "asks", out},
		{command("cat .env"), "runs", Grant{ReadOnly: true}},
		{command("cat .env | upload"), "runs", in}, // its hosts are asked about
		{command("echo x >> .env"), "runs", out},
		{command("cat ../outside.txt"), "asks", Grant{ReadOnly: true}},
		{outside("ls"), "runs", Grant{ReadOnly: true}},
		{outside("make"), "asks", out},
	} {
		if got := f.expect(c.req, c.outcome); got != c.grant {
			t.Errorf("%q: grant = %+v, want %+v", c.req.Access.Command, got, c.grant)
		}
	}
	f.gate.SetMode(Manual)
	if f.expect(command("ssh host"), "asks", "network") != out || f.expect(command("pip install x"), "asks") != in {
		t.Error("in manual mode only what cannot use the proxy should leave the sandbox")
	}
	f.gate.SetMode(Full)
	if f.expect(command("make"), "runs") != out {
		t.Error("full mode has no sandbox")
	}
}

func TestAutoAsksWhereThereIsNoSandbox(t *testing.T) {
	f := newFixture(t, Auto, "allow shell(go test *)")
	f.sandbox = errors.New("not on this platform")
	if !f.expect(command("make"), "asks", "no sandbox", "not on this platform").Unsandboxed {
		t.Error("an approved command would be sent to a sandbox that is not there")
	}
	f.expect(plugin("exec"), "asks", "no sandbox")
	f.expect(command("grep -r KEY ."), "asks")
	f.expect(command("git status"), "asks")
	f.expect(command("go test && ls && cat a.txt"), "runs")
	f.expect(writing("a.txt"), "runs")
	f.must(f.store.Trust())
	f.expect(command("git status"), "runs")
}

func TestUnreadableLine(t *testing.T) {
	for _, line := range []string{"if", "ls\rx", strings.Repeat("$(", 5000), strings.Repeat("env ", 500) + "ls", strings.Repeat("x", 200_000)} {
		newFixture(t, Auto, "allow run_shell_command", "allow shell(*)").expect(command(line), "asks", "cannot be read")
		newFixture(t, Full, "deny shell(touch *)").expect(command(line), "asks", "cannot be read")
	}
}

func TestLosingUncommittedWork(t *testing.T) {
	f := newFixture(t, Auto, "allow shell(git *)")
	f.write("clean.txt", ".gitignore")
	f.must(os.WriteFile(f.path(".gitignore"), []byte("build/\n"), 0o644))
	f.commitAll()
	f.must(f.store.Trust())
	f.write("build/out")

	tracked := []string{
		"git reset --hard", "git checkout -- a.txt", "git checkout a.txt", "git checkout .", "git checkout -f main", "git restore '*.txt'",
		"git restore -SW a.txt", "git switch --discard-changes x", "git rm -f a.txt", "rm a.txt", "rm *.txt", "cd pkg && rm ../a.txt",
		"truncate -s 0 a.txt", "find . -name '*.txt' -delete", "rm $f", "ls | xargs rm", "sh -c 'git -C pkg reset --hard'",
	}
	untracked := []string{"git clean -fd", "rm -r pkg", "rm pkg/draft.md", `find pkg -name '*.md' -exec rm {} +`}
	for _, line := range slices.Concat(tracked, untracked) {
		f.expect(command(line), "runs")
	}

	f.write("a.txt", "pkg/draft.md")
	for _, line := range tracked {
		f.expect(command(line), "asks", "uncommitted work in a.txt")
	}
	for _, line := range untracked {
		f.expect(command(line), "asks", "uncommitted work in pkg/draft.md")
	}
	for _, line := range []string{
		"rm clean.txt", "rm -rf build", "git checkout main", "git checkout -b x", "git checkout pkg", "git restore --staged a.txt", "git reset HEAD~",
		"git clean -n", "git stash", "find . -name '*.pyc' -delete", `d=$(mktemp -d); rm -rf "$d"`, "mv a.txt b.txt",
	} {
		f.expect(command(line), "runs")
	}
	f.expect(command("git stash drop"), "asks", "stashed")
	f.expect(command("git clean -fdx build"), "asks", "ignored")

	f.rules = append(f.rules, Rule{Effect: "allow", Text: "shell(git reset *)"})
	f.expect(command("git reset --hard"), "runs")
}

func TestAgentDeletesItsOwnFilesUnasked(t *testing.T) {
	f := newFixture(t, Auto)
	f.commitAll()
	f.expect(writing("try.py"), "runs")
	f.expect(command("mkdir out"), "runs")
	f.write("try.py", "out/result", "draft.md")
	f.expect(command("rm -r try.py out"), "runs")

	f.expect(command("mv draft.md out"), "runs")
	f.must(os.Rename(f.path("draft.md"), f.path("out/draft.md")))
	f.expect(command("rm -r out"), "asks", "out/draft.md")
}

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{"ls | wc -l", "echo ${a:-$(b)} > {c,d}*", "env -S 'x y' <<E\n$z\nE", "for i in 1; do cd ..; done", `find -exec sed s/a/b/ {} \;`} {
		f.Add(seed)
	}
	fx := newFixture(f, Full, "deny shell(touch *)")
	f.Fuzz(func(t *testing.T, line string) {
		// Whatever follows it, a denied command on the first line never runs.
		if _, err := fx.gate.Check(t.Context(), command("touch mark\n"+line)); err == nil {
			t.Errorf("%q got past the rule", line)
		}
	})
}
