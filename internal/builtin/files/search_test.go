package files

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/limits"
)

func orchard(t *testing.T) *bench {
	b := newBench(t, map[string]string{
		".gitignore": "build/\n*.log\n", ".git/config": "pear", ".github/ci.yml": "pear",
		"a.go": "apple\npear(1)\n", "src/b.go": "Pear\n", "src/deep/c.ts": "pear\n",
		"build/out.go": "pear\n", "src/run.log": "pear\n", "bin": "pear\x00\x01",
		".env": "pear", "vault/key.txt": "pear", "../outside/d.go": "pear",
	})
	b.must(os.Symlink("../outside", b.path("link")))
	b.must(os.Symlink(".env", b.path("alias")))
	return b
}

func TestListDir(t *testing.T) {
	b := orchard(t)
	b.put("src/two\nlines", "")
	b.gives("list_dir", at("src"), "b.go (5 B)", "deep/", "run.log (5 B)", `"two\nlines" (0 B)`)
	b.ok("list_dir", args{}, "link -> ../outside")
	b.fails("list_dir", at("a.go"), "use read_file")
}

func TestGlob(t *testing.T) {
	b := orchard(t)
	const secret = "[Left out 1 secret path.]"
	b.gives("glob_find", args{"pattern": "*.go"}, "a.go", "src/b.go", secret)
	b.gives("glob_find", args{"pattern": "./*.go"}, "a.go", secret)
	b.gives("glob_find", args{"pattern": "src/**/*.{go,ts}"}, "src/b.go", "src/deep/c.ts")
	b.gives("glob_find", args{"pattern": "src/*"}, "src/b.go", "src/deep/")
	b.gives("glob_find", args{"pattern": "**/*", "path": "src"}, "src/b.go", "src/deep/c.ts")
	b.gives("glob_find", args{"pattern": "*.log", "path": "src"}, "No files match.", "[Left out 1 git-ignored path; to look in one, give it as path.]")
	b.gives("glob_find", args{"pattern": "build/*.go"}, "build/out.go")
	b.fails("glob_find", args{"pattern": "src/*.go", "path": "src"}, "src/src does not exist", "The pattern starts at path")
	b.fails("glob_find", args{"pattern": "[a"}, "not a valid glob")
	for _, pattern := range []string{"../outside/*.go", "link/*.go", b.path("../outside") + "/*.go"} {
		b.gives("glob_find", args{"pattern": pattern}, b.path("../outside/d.go"))
		if b.asked.Reads[0] != b.path("../outside") {
			t.Errorf("%s: the gate saw %q", pattern, b.asked.Reads)
		}
	}
}

func TestGrep(t *testing.T) {
	b := orchard(t)
	b.gives("grep_search", args{"pattern": "pear"}, ".github/ci.yml:1:pear", "a.go:2:pear(1)", "src/deep/c.ts:1:pear", "[Left out 2 secret paths.]")
	b.gives("grep_search", args{"pattern": "(?i)^pear$", "path": "src"}, "src/b.go:1:Pear", "src/deep/c.ts:1:pear")
	b.gives("grep_search", args{"pattern": "ear", "path": "src", "glob": "!*.go"}, "src/deep/c.ts:1:pear")
	b.gives("grep_search", args{"pattern": "ear", "path": "src", "glob": "src/*.go"}, "src/b.go:1:Pear")
	b.gives("grep_search", args{"pattern": "pear", "path": "build"}, "build/out.go:1:pear")
	b.gives("grep_search", args{"pattern": "pear", "path": "src/run.log"}, "src/run.log:1:pear")
	b.ok("grep_search", args{"pattern": "pear("}, "a.go:2:pear(1)", "taken as plain text")
	b.ok("grep_search", args{"pattern": `apple\npear`}, "No matches.", "cannot span lines")
	b.fails("grep_search", args{"pattern": "pear(?!x)"}, "no lookaround")
	b.fails("grep_search", args{"pattern": "pear", "path": "bin"}, "binary")
}

func TestGrepReadsEveryEncoding(t *testing.T) {
	b := newBench(t, map[string]string{"bom": "\uFEFFcrème\n", "crlf": "x\r\ncrème\r\n", "wide": wide("\uFEFFcrème\r\n")})
	for _, pattern := range []string{"^crème$", "^cr.me$"} {
		b.gives("grep_search", args{"pattern": pattern}, "bom:1:crème", "crlf:2:crème", "wide:1:crème")
	}
	b.put("legacy", "cr\xE8me")
	b.gives("grep_search", args{"pattern": "^cr.me$", "glob": "legacy"}, "legacy:1:cr\uFFFDme")
	b.gives("grep_search", args{"pattern": "crème", "glob": "legacy"}, "No matches.", "[Not UTF-8, so only ASCII can match there: 1 file.]")
}

func TestGrepShowsTheMatchInALineOfAnyLength(t *testing.T) {
	for _, before := range []int{1000, 128<<10 - 3, limits.SearchLineWindow - 3, limits.SearchLineWindow - 1000} {
		b := newBench(t, map[string]string{"min.js": "a\n" + strings.Repeat("x", before) + "<needle>" + strings.Repeat("y", 50_000) + "\nneedle"})
		if got := b.ok("grep_search", args{"pattern": "needle"}, "min.js:2:…xx", "x<needle>y", "yy…\nmin.js:3:needle"); len(got) > 400 {
			t.Errorf("after %d bytes: %d bytes of result", before, len(got))
		}
	}
}

func TestLargeResultsKeepTheFirstPaths(t *testing.T) {
	files := map[string]string{"a": strings.Repeat("pear\n", 100_000)}
	for i := range 600 {
		files[fmt.Sprintf("d%d/f%03d", i/100, i)] = "pear\n"
	}
	b := newBench(t, files)
	b.ok("grep_search", args{"pattern": "pear"}, "a:40:pear\n[More matches in a.]\nd0/f000:1:pear", "d1/f159:1:pear\n[Matches in 440 more files;")
	b.ok("glob_find", args{"pattern": "f*"}, "d4/f499\n[100 more;")
	b.put("a", strings.Repeat("apple\n", 100_000)+"pear")
	b.gives("grep_search", args{"pattern": "pear", "path": "a"}, "a:100001:pear")
}

func TestGrepOutputs(t *testing.T) {
	b := newBench(t, map[string]string{"a": "pear\n\npear\n4\n5\n6\n7\npear", "b": wide("\uFEFFx\r\npear\r\n"), "c": strings.Repeat("pear\n", 500)})
	b.gives("grep_search", args{"pattern": "pear", "context": 1, "glob": "[ab]"},
		"a:1:pear", "a-2-", "a:3:pear", "a-4-4", "--", "a-7-7", "a:8:pear", "b-1-x", "b:2:pear")
	b.gives("grep_search", args{"pattern": "pear", "output": "files"}, "a", "b", "c")
	b.gives("grep_search", args{"pattern": "pear", "output": "count"}, "a:3", "b:1", "c:500", "[504 matching lines in 3 files.]")
	b.fails("grep_search", args{"pattern": "pear", "output": "json"}, "lines, files or count")
	b.fails("grep_search", args{"pattern": "pear", "context": -1}, "context")
}

func TestTrackedFilesAreSearchedAlthoughIgnored(t *testing.T) {
	b := newBench(t, map[string]string{".gitignore": "build/\n*.log\n", "src/build/plan.py": "pear", "src/build/out.py": "pear", "build/x.py": "pear", "a.log": "pear"})
	git := func(words ...string) {
		cmd := exec.Command("git", words...)
		cmd.Dir, cmd.Env = b.dirs.Workspace, []string{"HOME=" + b.dirs.Home}
		b.must(cmd.Run())
	}
	git("init")
	git("add", "-f", "src/build/plan.py")
	b.gives("grep_search", args{"pattern": "pear"}, "src/build/plan.py:1:pear")
	b.gives("glob_find", args{"pattern": "*.py", "path": "src"}, "src/build/plan.py")
	git("add", "-f", "a.log")
	b.gives("grep_search", args{"pattern": "pear", "output": "files"}, "a.log", "src/build/plan.py")
}
