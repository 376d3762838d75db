package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
)

// What the parts of a line mean for permissions is tested with the gate.

func texts(parts []Part) (all []string) {
	for _, p := range parts {
		if p.Text != "" {
			all = append(all, p.Text)
		}
	}
	return all
}

func TestPartsComeInOrder(t *testing.T) {
	parts, err := Read(`A=1 make "a b" $(date) 2>&1 | timeout 5 sh -c 'tee "x"; wc'`, "/w", "/h")
	want := []string{"date", "A=1 make 'a b' $(date)", `timeout 5 sh -c 'tee "x"; wc'`, `sh -c 'tee "x"; wc'`, "tee x", "wc"}
	if got := texts(parts); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestScripts(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"tool/main.go": {}}); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"./scripts/guard.sh --log out.txt >> log.sh": "scripts/guard.sh",
		`"$PWD"/g.sh; bash -e h.sh notes.md`:         "g.sh h.sh",
		"cd tool && env A=1 python3 -u s.py data.py": "tool/s.py",
		"python -m pkg.mod":                          "pkg/mod.py pkg/mod/__main__.py",
		"node --import tsx server.ts":                "tsx server.ts",
		"uv run server.py":                           "server.py",
		"go run ./tool":                              "tool/main.go",
		"sh -c '. ./env.sh; make lint'":              "env.sh Makefile",
		`"$MENTASK_WORKSPACE/guard.sh" x`:            "guard.sh",
		"echo one >> marker; cat notes.sh; touch x":  "",
		"python3 -c 'print(1)'":                      "",
	} {
		var got []string
		for _, path := range Scripts(line, dir, "/h") {
			rel, _ := filepath.Rel(dir, path)
			got = append(got, rel)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

// The words that the reader claims to know must be those that bash passes on.
func TestWordsAgreeWithBash(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is not installed")
	}
	dir := t.TempDir()
	for _, name := range []string{"ab", "b", ".a"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	piece := rapid.SampledFrom([]string{
		"a", "b", ".", " ", `\ `, `\\`, `\a`, "''", `'a b'`, `'\'`, `"a\"b"`, `"\a"`, `"*"`, "*", "?", `\*`, "[ab]", "[!a]", "[", "]",
		"{a,b}", "{,a}", "{", "}", ",", "~", "~/", "$HOME/", `"${HOME}"`, "$'a'", "\\\n",
	})
	lines := rapid.SliceOfN(piece, 1, 5)
	var script, want strings.Builder
	for seed := range 3000 {
		line := "show x " + strings.Join(lines.Example(seed), "") + " y"
		parts, err := Read(line, dir, "/h")
		if err != nil || len(parts) != 1 || len(parts[0].Beginnings) > 0 {
			continue
		}
		script.WriteString(line + "\n")
		want.WriteString(Join([]string{line}) + "\x00" + strings.Join(parts[0].Spellings, "\x01") + "\x02")
	}
	cmd := exec.Command(bash)
	cmd.Dir, cmd.Env = dir, []string{"HOME=/h", "LC_ALL=C"}
	cmd.Stdin = strings.NewReader("show() { printf '%s\\n' \"show $*\"; }\n" + script.String())
	out, err := cmd.Output()
	got, cases := strings.Split(string(out), "\n"), strings.Split(want.String(), "\x02")
	if err != nil || len(got) != len(cases) || len(cases) < 1000 {
		t.Fatalf("%d answers to %d lines: %v", len(got), len(cases), err)
	}
	for i, c := range cases[:len(cases)-1] {
		if line, spellings, _ := strings.Cut(c, "\x00"); !slices.Contains(strings.Split(spellings, "\x01"), got[i]) {
			t.Errorf("%s: bash runs %q, the reader saw %q", line, got[i], spellings)
		}
	}
}

func TestJoinIsReadBack(t *testing.T) {
	words := []string{"./run", "", "a b", "it's", "$x", "*", "a;b", "~", "{a,b}"}
	parts, err := Read(Join(words), t.TempDir(), "/h")
	if err != nil || len(parts) != 1 || !slices.Contains(parts[0].Spellings, strings.Join(words, " ")) {
		t.Errorf("%s: %+v, %v", Join(words), parts, err)
	}
}

// Each of these would take time or memory out of all proportion if it were followed.
func TestHostileLinesAreCutShort(t *testing.T) {
	loops := strings.Repeat("while :; do ", 40) + "cd x" + strings.Repeat("; done", 40)
	for _, line := range []string{
		"cat " + strings.Repeat("{a,b}", 16), "cat " + strings.Repeat("{a,b}", 5000), strings.Repeat("eval ", 20_000) + "ls",
		strings.Repeat("$(", 20_000) + strings.Repeat(")", 20_000), loops, strings.Repeat("cd a; ", 20_000), strings.Repeat("env ", 30_000) + "ls",
	} {
		parts, err := Read(line, t.TempDir(), "/h")
		size := 0
		for _, p := range parts {
			for _, path := range p.Paths {
				size += len(path.Name)
			}
			size += len(p.Text)
		}
		if size > 100<<17 || err == nil && !slices.ContainsFunc(parts, func(p Part) bool { return p.Kind == Runs }) {
			t.Errorf("%.30s…: %d parts of %d bytes, %v", line, len(parts), size, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"a=1 b <c >d 2>&1 | e && f", "if a; then b; fi; case $x in y) z;; esac", `echo ${a[1]:-$((b+1))} "$(c)" <(d) {e,f}* ~/g`,
		"sh -c 'eval x' <<E\n$y\nE", `find . -name x -exec rm {} + ; xargs -I% env -S %`, "git -C x checkout -- y; sed -n '1p;s/a/b/' z",
		"f() { cd ..; }; for ((;;)); do [[ a -eq b ]]; done", "python -m x; go run y; cp -t a b; trap z 0; flock l -c m", "()0",
	} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, line string) {
		parts, _ := read(line, dir, dir)
		for _, p := range parts {
			if p.Kind == Runs && p.Text == "" {
				t.Errorf("%q has a part that runs and cannot be named: %+v", line, p)
			}
			for _, path := range p.Paths {
				if !filepath.IsAbs(path.Name) {
					t.Errorf("%q has the relative path %q", line, path.Name)
				}
			}
		}
	})
}
