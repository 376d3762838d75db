package app

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

func openForPrompt(t *testing.T, flags config.Flags) *Session {
	dirs := paths.Under(paths.Real("/", t.TempDir()))
	if err := os.MkdirAll(dirs.Workspace, 0o777); err != nil {
		t.Fatal(err)
	}
	a, err := Open(Options{
		Dirs: dirs, Flags: flags, Environ: []string{}, NoSave: true,
		Session: SessionOptions{AskUser: func(context.Context, string, []string) (string, error) { return "", nil }},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { a.Close() })
	return a
}

// Every request pays for these bytes, counted here as Chat Completions sends them.
func TestThePromptStaysSmall(t *testing.T) {
	for local, most := range map[bool]int{false: 8000, true: 5000} {
		m := openForPrompt(t, config.Flags{Local: local}).opening(t.Context(), "c")
		data, err := json.Marshal(m.Tools)
		size := len(m.Text) + len(data) + len(m.Tools)*len(`{"type":"function","function":}ters`)
		if t.Logf("local=%t: %d bytes", local, size); err != nil || size > most {
			t.Errorf("local=%t: %d bytes, want at most %d; %v", local, size, most, err)
		}
	}
}

func TestPromptsNameOnlyToolsThatExist(t *testing.T) {
	a, named := openForPrompt(t, config.Flags{}), 0
	root := filepath.Join("..", "..")
	for _, dir := range []string{"internal/app", "internal/builtin", "orchestrator"} {
		err := filepath.WalkDir(filepath.Join(root, dir), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".txt") || strings.Contains(path, "testdata") {
				return err
			}
			text, err := os.ReadFile(path)
			for _, match := range regexp.MustCompile("`([a-z_]+)`").FindAllSubmatch(text, -1) {
				named++
				if _, ok := a.Registry().Lookup(string(match[1])); !ok {
					t.Errorf("%s names %s, which is no tool", path, match[0])
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if named == 0 {
		t.Error("no prompt names a tool: has the way of naming them changed?")
	}
}
