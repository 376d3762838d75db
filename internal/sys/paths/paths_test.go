package paths

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tree makes files, and symlinks written as "name -> target", in a new workspace.
func tree(t *testing.T, entries ...string) Dirs {
	d := Under(Real("/", t.TempDir()))
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		path := filepath.Join(d.Workspace, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, nil, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return d
}

func TestReal(t *testing.T) {
	d := tree(t, "a/b/f", "deep -> a/b", "dangling -> ../new", "loop -> loop")
	for path, want := range map[string]string{
		"deep/f": "a/b/f", "deep/../x": "a/x", "missing/../deep/y/z": "a/b/y/z", "dangling/x": "../new/x", "loop": "loop", "": ".",
	} {
		if got := Real(d.Workspace, path); got != filepath.Join(d.Workspace, want) {
			t.Errorf("%q leads to %s, want %s", path, got, want)
		}
	}
}

func TestResolve(t *testing.T) {
	want := tree(t, "file", "../alias -> work")
	t.Chdir(filepath.Join(want.Workspace, "../alias"))
	t.Setenv("HOME", want.Home)
	t.Setenv("XDG_CONFIG_HOME", "relative")
	t.Setenv("XDG_DATA_HOME", "~/elsewhere")
	t.Setenv("XDG_CACHE_HOME", want.Home+"/c")
	want.Cache = want.Home + "/c/mentask"
	if got, err := Resolve(""); got != want || err != nil {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
	for dir, message := range map[string]string{"missing": "does not exist", "file": "not a folder"} {
		if _, err := Resolve(dir); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: %v", dir, err)
		}
	}
}

func TestIsProtected(t *testing.T) {
	d := tree(t, ".mentask -> shared")
	for name, want := range map[string]bool{
		".git": true, "sub/.Git/hooks/x": true, "sub/.mcp.json": true, "shared/config.toml": true, "../home/.cache/mentask/x": true,
		".github/x": false, ".gitignore": false, "shared/plugins/x.go": false, "config.toml": false, "../home/.cache/mentask2": false,
	} {
		if d.IsProtected(filepath.Join(d.Workspace, name)) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestSecrets(t *testing.T) {
	secret := []string{".env", "app/.env.local", "app/PROD.env", "certs/server.pem", "tls.key", "id_ed25519", "app/dump.sql"}
	open := []string{".env.example", "env.go", "certs/fullchain.pem", "id_ed25519.pub", "testdata/fake.key", "venv/.env/bin/python", "app/vault/x"}
	d := tree(t, slices.Concat(secret, open, []string{"vault/a/b", "../home/.ssh/config", "../home/notes/a.txt"})...)
	s := d.Secrets("vault/**", "*.sql", "~/notes/*.txt")
	for _, name := range slices.Concat(secret, open) {
		if s.Match(filepath.Join(d.Workspace, name)) != slices.Contains(secret, name) {
			t.Errorf("%s is misjudged", name)
		}
	}
	if got, want := s.Outside(), append(slices.Clone(s.fixed), filepath.Join(d.Home, "notes/a.txt")); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if !s.MatchEntry(filepath.Join(d.Workspace, "vault"), true) || s.MatchEntry(filepath.Join(d.Workspace, "venv/.env"), true) {
		t.Error("a folder is misjudged")
	}
}

// Users' files are stored under these names.
func TestStoredLocationsStay(t *testing.T) {
	d := Dirs{Workspace: "abc", Data: "/data"}
	for got, want := range map[string]string{
		d.PromptHistory():            "/data/history/ba7816bf8f01cfea.jsonl",
		d.WorkspaceSnapshots():       "/data/undo/ba7816bf8f01cfea4141",
		d.Server():                   "/data/server/ba7816bf8f01cfea4141",
		d.Events("abc"):              "/data/events/ba7816bf8f01cfea414140de",
		d.Attachments("abc"):         "/data/files/ba7816bf8f01cfea",
		d.PluginState("abc"):         "/data/plugins/ba7816bf8f01cfea",
		d.PluginStoreFile("", "abc"): "/data/plugin-stores/ba7816bf8f01cfea/ba7816bf8f01cfea.json",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
