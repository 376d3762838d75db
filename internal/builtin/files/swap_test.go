package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

func (b *bench) changing(name string) (*tools.Call, string) {
	path := filepath.Join(b.dirs.Workspace, name)
	return &tools.Call{Access: trust.Access{Reads: []string{path}, Writes: []string{path}}}, path
}

func TestTwoAgentsKeepEachOthersEdits(t *testing.T) {
	const each = 30
	var text strings.Builder
	for i := range 2 * each {
		fmt.Fprintf(&text, "old %d.\n", i)
	}
	b := newBench(t, map[string]string{"a.txt": text.String()})
	call, path := b.changing("a.txt")
	var agents sync.WaitGroup
	for agent := range 2 {
		f := New(Options{Dirs: b.dirs}) // as in another process, it shares no mutex
		agents.Go(func() {
			for i := agent; i < 2*each; i += 2 {
				if _, err := f.commit(t.Context(), call, editInput{Path: "a.txt", Old: fmt.Sprintf("old %d.", i), New: fmt.Sprintf("new %d.", i)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	agents.Wait()
	if data, _ := os.ReadFile(path); string(data) != strings.ReplaceAll(text.String(), "old", "new") {
		t.Errorf("edits were lost:\n%s", data)
	}
}

// overtaken is a change during which the user saves the file.
type overtaken struct {
	changeInput
	save func()
}

func (o overtaken) rewrite(f *Files, session string, c *change) error {
	defer o.save()
	return o.changeInput.rewrite(f, session, c)
}

func TestASaveDuringAChangeIsKept(t *testing.T) {
	edit, create := editInput{Path: "a.txt", Old: "one", New: "ONE"}, writeInput{Path: "a.txt", Content: "the agent's"}
	inPlace := func(path string) error { return os.WriteFile(path, []byte("one TWO"), 0o644) }
	renamed := func(path string) error { return errors.Join(inPlace(path+"~"), os.Rename(path+"~", path)) }
	for name, c := range map[string]struct {
		before  map[string]string
		change  changeInput
		save    func(path string) error
		want    string
		refused bool
	}{
		"in place":  {map[string]string{"a.txt": "one two"}, edit, inPlace, "ONE TWO", false},
		"by rename": {map[string]string{"a.txt": "one two"}, edit, renamed, "ONE TWO", false},
		"deleted":   {map[string]string{"a.txt": "one two"}, edit, os.Remove, "", true},
		"created":   {nil, create, inPlace, "one TWO", true},
	} {
		b := newBench(t, c.before)
		call, path := b.changing("a.txt")
		_, err := b.files.commit(t.Context(), call, overtaken{c.change, sync.OnceFunc(func() { b.must(c.save(path)) })})
		data, _ := os.ReadFile(path)
		left, _ := filepath.Glob(filepath.Join(b.dirs.Workspace, ".mentask-*"))
		if string(data) != c.want || (err != nil) != c.refused || len(left) > 0 {
			t.Errorf("%s: the file holds %q, the error is %v, and %q are left", name, data, err, left)
		}
	}
}

func TestAFileThatIsOpenForWritingIsNotReplaced(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has leases")
	}
	b := newBench(t, map[string]string{"a.txt": "one"})
	call, path := b.changing("a.txt")
	writer, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	b.must(err)
	defer writer.Close()
	if _, err := b.files.commit(t.Context(), call, editInput{Path: "a.txt", Old: "one", New: "ONE"}); !errors.Is(err, errContended) {
		t.Errorf("the error is %v", err)
	}
}

func TestAPathTooDeepToCheckIsRefused(t *testing.T) {
	b := newBench(t, nil)
	deep := strings.Repeat("d/", limits.PathDepth)
	b.must(os.Symlink(deep, filepath.Join(b.dirs.Workspace, "link")))
	for _, path := range []string{strings.Repeat("d/", 1000) + "a", strings.Repeat(strings.Repeat("n", 200)+"/", 21) + "a", "link/a"} {
		if _, err := b.files.changeAccess(&tools.Call{}, writeInput{Path: path}); err == nil || !strings.Contains(err.Error(), "too deep") {
			t.Errorf("%.20s: %v", path, err)
		}
	}
}
