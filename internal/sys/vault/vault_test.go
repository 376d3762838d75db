package vault

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const key = "fake-otter-4417"

func TestChildEnv(t *testing.T) {
	environ := []string{
		"PATH=/opt/ollama/bin", "OPENAI_API_KEY=" + key, "gemini_api_key=x", "OLLAMA_API_KEY=ollama",
		"COPY=Bearer " + key, "WORK_KEY=from-the-config", "GITHUB_TOKEN=the-user-needs-this", AgentMark + "=0",
	}
	got := ChildEnv(environ, "from-the-config", "")
	if want := []string{"PATH=/opt/ollama/bin", "GITHUB_TOKEN=the-user-needs-this", AgentMark + "=1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScrub(t *testing.T) {
	var s Scrubber
	s.Add(key+"\n", "4417-and-more", `quote"<inside`, "short", "lm-studio")
	s.AddEnviron([]string{
		"DEEPSEEK_API_KEY=sk-12345678", "GITHUB_TOKEN=ghp_0123456789abcdef", "DB_PASSWORD=postgres", "SSH_KEY=/home/me/.ssh/id_ed25519", "EMPTY_TOKEN=",
	})
	const harmless = "short lm-studio postgres /home/me/.ssh/id_ed25519"
	for text, want := range map[string]string{
		"a " + key + key + " b":                  "a [secret][secret] b",
		key + "-and-more!":                       "[secret]!",
		`"quote\"<inside" "quote\"\u003cinside"`: `"[secret]" "[secret]"`,
		"sk-12345678 ghp_0123456789abcdef":       "[secret] [secret]",
		harmless:                                 harmless,
	} {
		if got := s.Scrub(text); got != want {
			t.Errorf("Scrub(%q) = %q, want %q", text, got, want)
		}
	}
	if got := (*Scrubber)(nil).Scrub(key); got != key {
		t.Errorf("a nil Scrubber gave %q", got)
	}
}

type fakeRing struct {
	keys   map[string]string
	locked bool
	reads  int
}

func (r *fakeRing) err() error {
	if r.locked {
		return errors.New("locked")
	}
	return nil
}

func (r *fakeRing) get(name string) (string, error) {
	r.reads++
	return r.keys[name], r.err()
}

func (r *fakeRing) set(name, key string) error {
	if !r.locked {
		r.keys[name] = key
	}
	return r.err()
}

func (r *fakeRing) remove(name string) error {
	if !r.locked {
		delete(r.keys, name)
	}
	return r.err()
}

func newStore(t *testing.T) (*Store, *fakeRing) {
	ring := &fakeRing{keys: map[string]string{}}
	return &Store{path: filepath.Join(t.TempDir(), "new", "keys.json"), ring: ring}, ring
}

func TestKeyring(t *testing.T) {
	s, ring := newStore(t)
	if err := s.SetInFile("openai", "an-older-key"); err != nil {
		t.Fatal(err)
	}
	if place, err := s.Set("openai", "\ufeff'"+key+"'\r\n"); place != InKeyring || err != nil {
		t.Fatalf("Set = %q, %v", place, err)
	}
	if data, _ := os.ReadFile(s.path); strings.Contains(string(data), key) || strings.Contains(string(data), "older") {
		t.Errorf("the file holds a key: %s", data)
	}
	places, _ := s.List()
	if other, _ := s.Get("gemini"); other != "" || places["openai"] != InKeyring || ring.reads != 0 {
		t.Errorf("got %q and %v after %d reads of the keyring", other, places, ring.reads)
	}
	if got, err := s.Get("openai"); got != key || err != nil {
		t.Errorf("Get = %q, %v", got, err)
	}

	ring.locked = true
	if _, err := s.Get("openai"); err == nil || !strings.Contains(err.Error(), "unlock") {
		t.Errorf("Get from a locked keyring: %v", err)
	}
	if _, err := s.Delete("openai"); err == nil {
		t.Error("Delete claims to have removed a key from a locked keyring")
	}
	ring.locked = false
	if found, err := s.Delete("openai"); !found || err != nil || len(ring.keys) != 0 {
		t.Errorf("Delete = %v, %v, leaving %v", found, err, ring.keys)
	}
}

func TestFileWhenThereIsNoKeyring(t *testing.T) {
	s, ring := newStore(t)
	ring.locked = true
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			if place, err := s.Set(fmt.Sprint(i), key); place != InFile || err != nil {
				t.Errorf("Set = %q, %v", place, err)
			}
		})
	}
	wg.Wait()
	if places, _ := s.List(); len(places) != 8 {
		t.Errorf("of 8 logins at once, these last: %v", places)
	}
	if err := errors.Join(os.Chmod(s.path, 0o644), s.SetInFile("0", key)); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(s.path); info.Mode().Perm() != 0o600 {
		t.Errorf("mode = %v", info.Mode())
	}
}

func TestBadInputLosesNothing(t *testing.T) {
	s, _ := newStore(t)
	for _, bad := range []string{" ", "export KEY=" + key, key + "\n" + key} {
		if _, err := s.Set("openai", bad); err == nil || strings.Contains(err.Error(), key) {
			t.Errorf("Set(%q): %v", bad, err)
		}
	}
	const damaged = `{"openai": {"key": ` + key
	if err := errors.Join(s.SetInFile("openai", key), os.WriteFile(s.path, []byte(damaged), 0o600)); err != nil {
		t.Fatal(err)
	}
	err := s.SetInFile("gemini", "another-key")
	if data, _ := os.ReadFile(s.path); err == nil || !strings.Contains(err.Error(), s.path) || string(data) != damaged {
		t.Errorf("err = %v, and the file is now %s", err, data)
	}
}

func BenchmarkScrub(b *testing.B) {
	var s Scrubber
	s.Add(key, "sk-0123456789abcdef", "ghp_0123456789abcdef")
	text := strings.Repeat("func (s *Store) get(name string) (string, error)\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		s.Scrub(text)
	}
}

// The fixture was written by the first release.
func TestTheReleasedKeyFileOpens(t *testing.T) {
	s, ring := newStore(t)
	s.path, ring.keys["gemini"] = "testdata/keys.json", "from-the-keyring"
	for name, want := range map[string]string{"openai": key, "gemini": "from-the-keyring"} {
		if got, err := s.Get(name); got != want || err != nil {
			t.Errorf("Get(%q) = %q, %v", name, got, err)
		}
	}
}
