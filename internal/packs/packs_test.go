package packs

import (
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

func TestMain(m *testing.M) {
	forge.WorkerMain()
	os.Exit(m.Run())
}

// lay writes files into dir. A text that starts with "-> " makes a link.
func lay(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, isLink := strings.CutPrefix(text, "-> "); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func smallPack(t *testing.T, more map[string]string) string {
	files := map[string]string{"pack.toml": "\uFEFFname = 'kit'\r\ndescription = 'A kit.'\r\n", "commands/hi.md": "Say hi."}
	maps.Copy(files, more)
	return lay(t, t.TempDir(), files)
}

func commitAll(t *testing.T, dir string) (commit string) {
	t.Helper()
	cmd := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm one && git rev-parse HEAD")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatal(err, string(out))
	}
	return strings.TrimSpace(string(out))
}

func fetchAndTry(t *testing.T, s Source) error {
	p, err := Fetch(t.Context(), s, nil)
	if err != nil {
		return err
	}
	trial, err := Try(t.Context(), p)
	if err == nil {
		trial.Close()
	}
	return err
}

func TestBadPacksAreRefused(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	const skill = "---\ndescription: Greets.\n---\nHello."
	for _, c := range []struct {
		want  string
		files map[string]string
	}{
		{"is a link", map[string]string{"commands/x.md": "-> ../pack.toml"}},
		{"is a link", map[string]string{"skills": "-> .."}},
		{"too large", map[string]string{"skills/x/big": strings.Repeat("x", limits.PackFileBytes+1)}},
		{"control character", map[string]string{"commands/a\x1b.md": "x"}},
		{"will not do", map[string]string{"pack.toml": "name = '../x'\ndescription = 'x'"}},
		{"pack.toml:2:", map[string]string{"pack.toml": "name = 'x'\ndescription"}},
		{"makes git run a program", map[string]string{".gitattributes": "*.md filter=mine"}},
		{"submodule", map[string]string{".gitmodules": ""}},
		{"clashes", map[string]string{"skills/hi/SKILL.md": skill}},
		{"clashes", map[string]string{"agents/a/x.md": skill, "agents/b/x.md": skill}},
		{"terminal's own", map[string]string{"commands/trust.md": "x"}},
		{"front matter", map[string]string{"skills/x/SKILL.md": "Hello."}},
		{"two servers", map[string]string{"mcp.json": `{"mcpServers": {"a": {"command": "x"}, "a": {"command": "y"}}}`}},
		{`either a "command"`, map[string]string{"mcp.json": `{"mcpServers": {"a": {}}}`}},
		{"must be a URL", map[string]string{
			"pack.toml": "name = 'x'\ndescription = 'x'\n[settings]\nurl = 'example.com'",
			"mcp.json":  `{"mcpServers": {"a": {"command": "x", "args": ["{{url.host}}"]}}}`,
		}},
		{"fails its checks", map[string]string{"plugins/x.go": "package x\nfunc Run("}},
	} {
		dir := smallPack(t, c.files)
		commitAll(t, dir)
		for _, s := range []Source{{Folder: dir}, {URL: "file://" + dir}} {
			if err := fetchAndTry(t, s); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got %v, want %q", s, err, c.want)
			}
		}
	}
}

func TestPathsThatOnlyACommitCanHold(t *testing.T) {
	for want, names := range map[string][]string{
		"leaves the pack": {"skills/../../x"},
		"nested git":      {"skills/x/.GIT/config"},
		"letter case":     {"skills/x/a", "skills/X/b"},
	} {
		var entries []entry
		for _, name := range names {
			entries = append(entries, entry{path: name})
		}
		if err := checkEntries(entries); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", names, err, want)
		}
	}
}

func TestGitSources(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	dir := smallPack(t, map[string]string{"packs.json": `[{"name": "out", "path": "../out"}]`})
	first := commitAll(t, dir)
	commitAll(t, lay(t, dir, map[string]string{"commands/hi.md": "Say more."}))
	for _, ref := range []string{first, first[:8]} {
		p, err := Fetch(t.Context(), Source{URL: "file://" + dir, Ref: ref}, nil)
		if err != nil || p.Commit != first || string(p.files["commands/hi.md"].data) != "Say hi." {
			t.Errorf("at %s: %+v, %v", ref, p, err)
		}
	}
	if err := fetchAndTry(t, Source{Folder: dir, Member: "out"}); err == nil || !strings.Contains(err.Error(), "leaves its folder") {
		t.Errorf("a catalogue that leads outside: %v", err)
	}
	lay(t, dir, map[string]string{".git/config": "[core]\nfsmonitor = ./watch\n"})
	for _, s := range []Source{{Folder: dir}, {URL: "file://" + dir}} {
		if err := fetchAndTry(t, s); err == nil || !strings.Contains(err.Error(), "core.fsmonitor runs a program") {
			t.Errorf("%s: %v", s, err)
		}
	}
}

func TestADownloadIsLimited(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	noise := make([]byte, limits.PackBytes+1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it cannot fail
	// The pack itself is small, so only the limit on the download can refuse it.
	dir := lay(t, t.TempDir(), map[string]string{
		"packs.json": `[{"name": "kit", "path": "kit"}]`, "noise": string(noise),
		"kit/pack.toml": "name = 'kit'\ndescription = 'A kit.'", "kit/commands/hi.md": "Say hi.",
	})
	commitAll(t, dir)
	if _, err := Fetch(t.Context(), Source{URL: "file://" + dir, Member: "kit"}, nil); err == nil || !strings.Contains(err.Error(), "limit for a download") {
		t.Errorf("through git: %v", err)
	}
	if _, err := Fetch(t.Context(), Source{Folder: dir, Member: "kit"}, nil); err != nil {
		t.Errorf("from a clone: %v", err)
	}
}

func TestParseSource(t *testing.T) {
	for text, want := range map[string]Source{
		"docs":                                  {Addon: "docs"},
		"./a@b#x":                               {Folder: "/nonexistent/a@b", Member: "x"},
		"https://example.com/@me/r@feature/a#x": {URL: "https://example.com/@me/r", Ref: "feature/a", Member: "x"},
		"git@example.com:me/r.git@v1":           {URL: "git@example.com:me/r.git", Ref: "v1"},
		"ssh://git@example.com/r":               {URL: "ssh://git@example.com/r"},
		// These are refused.
		"nothing": {}, "ext::true": {}, "odd://example.com/r": {}, "file:///r@--all": {}, "https://me:secret@example.com/r": {},
	} {
		if got, err := ParseSource(text, "/nonexistent"); got != want || (err != nil) != (want == Source{}) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

// The record below is the fixture of format 1, and stays as it is.
const recordOfFormat1 = `{"format": 1, "name": "kit", "description": "A kit.", "source": "/kit", "commit": "",
	"files": {"commands/hi.md": "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb"},
	"items": [{"kind": "command", "name": "hi"}]}`

func TestRemoveKeepsToTheScope(t *testing.T) {
	remove := func(files map[string]string) (paths.Dirs, error) {
		s := Scope{Dirs: paths.Under(paths.Real("/", t.TempDir()))}
		lay(t, s.Dirs.Workspace, files)
		r, err := s.Find("kit")
		if err == nil {
			_, err = s.Remove(r)
		}
		return s.Dirs, err
	}
	dirs, err := remove(map[string]string{".mentask/packs/kit.json": recordOfFormat1, ".mentask/commands/hi.md": "a"})
	if err != nil || exists(dirs.Project()) || exists(dirs.SetAside()) {
		t.Errorf("something is left: %v", err)
	}
	for _, files := range []map[string]string{
		{".mentask/packs/kit.json": recordOfFormat1, ".mentask/commands": "-> ..", "hi.md": "a"},
		{".mentask/packs/kit.json": strings.Replace(recordOfFormat1, "commands/", "commands/../../", 1), "hi.md": "a"},
	} {
		if dirs, err := remove(files); err == nil || !exists(filepath.Join(dirs.Workspace, "hi.md")) {
			t.Errorf("a file outside .mentask was not protected: %v", err)
		}
	}
}

func TestAddonsPassTheirChecks(t *testing.T) {
	for _, name := range Addons() {
		if err := fetchAndTry(t, Source{Addon: name}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
