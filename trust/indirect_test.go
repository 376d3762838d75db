package trust

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"os"
	"testing"
)

func TestAnAllowedPartOpensNoSecretToTheOthers(t *testing.T) {
	f := newFixture(t, Auto, "allow shell(git *)", "allow shell(grep *)", "deny read(secrets/**)")
	f.must(os.Remove(f.path(".env")))
	f.write("secrets/db", "secrets/db")
	f.commitAll()
	f.must(f.store.Trust())
	hash := fmt.Sprintf("%x", sha1.Sum([]byte("blob 10\x00line\nline\n")))

	for _, line := range []string{
		"git add a.txt && grep -r line .", "git add a.txt; git diff --text", "git log -p --binary", "git grep -a line",
		"git commit -m x && git show", "git show :secrets/db", "git show :0:secrets/db", "git -C pkg show HEAD:secrets/db",
		"git -C pkg cat-file -p HEAD:../secrets/db", "git show " + hash[:7], "git cat-file --batch-all-objects --batch",
		"git log -L1,2:secrets/db", "git archive HEAD", "git -c core.attributesFile=x diff", "git -C pkg diff -a",
		"for f in $(git ls-files); do git show HEAD:$f; done", "git show $(cat hash)", "git ls-files | xargs -I{} git show :{}",
		"git ls-files | xargs -n1 git blame HEAD --", `git diff HEAD:a.txt "HEAD:$f"`, "git log -L1,2:$f", "cd $d && git show HEAD:./db",
	} {
		f.expect(command(line), "refused", "read(secrets/**)")
	}
	for _, line := range []string{
		"git add a.txt && git diff", "git add a.txt && grep -r line pkg", "grep -r line .", "git log -p", "git diff --text -- a.txt",
		"git diff --text -- . ':!secrets'", "git commit -m x && git show --stat", "git commit -m x && git log --oneline", "git show HEAD:a.txt",
		"git diff $(git merge-base HEAD main)", "git log -p $since",
	} {
		f.expect(command(line), "runs")
	}

	f.must(os.WriteFile(f.path(".gitattributes"), []byte("db diff=sql\n"), 0o644))
	f.expect(command("git diff"), "refused", "name the paths")
	f.expect(command("git diff -- pkg"), "runs")

	f.gate.SetMode(Full)
	f.expect(command("grep -r line ."), "refused", "grep_search")
}

func TestASearchWithNoSandboxAsksAboutSecrets(t *testing.T) {
	f := newFixture(t, Auto, "allow shell(grep *)")
	f.sandbox = errors.New("not on this platform")
	f.expect(command("grep -r KEY pkg"), "runs")
	if _, _, err := f.check(command("grep -r KEY ."), Answer{Allow: true, Always: true}); err != nil || len(f.asked) != 1 {
		t.Fatalf("asked %v: %v", f.asked, err)
	}
	f.expect(command("grep -r KEY ."), "runs")
	f.gate.SetMode(Full)
	f.write("pkg/.env")
	f.expect(command("grep -r KEY ."), "runs")
}

func TestARealNameMatchesItself(t *testing.T) {
	f := newFixture(t, Auto, "deny write(app/[id]/**)", "deny write([[...slug]].{ts,tsx})", "deny write({{name}}/*.py)", "deny write(x/[a,b]/*.[jt]s)")
	for _, path := range []string{"app/[id]/page.tsx", "app/i/page.tsx", "pages/[[...slug]].tsx", "{{name}}/a.py", "x/[a,b]/a.ts", "x/b/a.js"} {
		f.expect(writing(path), "refused")
	}
	for _, path := range []string{"app/id/page.tsx", "app/[other]/page.tsx", "{{name}}/a.go", "x/[a,b]/a.cs"} {
		f.expect(writing(path), "runs")
	}
}
