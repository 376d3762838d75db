package sandbox

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

func TestIndexFollowsRandomChanges(t *testing.T) {
	for _, watches := range []int{1000, 3, 0} {
		t.Run(fmt.Sprint(watches, " watches"), func(t *testing.T) {
			dirs := paths.Dirs{Workspace: paths.Real("/", t.TempDir())}
			x := newIndex(dirs, "", dirs.Secrets(), budget{watches, 1000, 1000}, make(chan struct{}))
			defer x.close()
			random := rand.New(rand.NewPCG(1, uint64(watches)))
			dir := func() string {
				path := dirs.Workspace
				for range 1 + random.IntN(3) {
					path += "/" + string(rune('a'+random.IntN(2)))
				}
				return path
			}
			for step := range 400 {
				// Many of these fail, on a name that is missing or taken.
				for range 1 + random.IntN(4) {
					switch random.IntN(7) {
					case 0, 1:
						_ = os.MkdirAll(dir(), 0o755)
					case 2, 3:
						_ = os.WriteFile(dir()+"/"+[]string{".env", ".git"}[random.IntN(2)], nil, 0o644)
					case 4, 5:
						_ = os.Rename(dir(), dir())
					case 6:
						_ = os.RemoveAll(dir() + []string{"", "/.env"}[random.IntN(2)])
					}
				}
				secrets, protecteds, _ := x.current()
				// A polled folder may still list what is gone, which does no harm.
				got := slices.DeleteFunc(sortedUnique(append(secrets, protecteds...)), func(path string) bool { return !identify(path).exists() })
				if want := filesIn(dirs.Workspace); !slices.Equal(got, want) {
					t.Fatalf("step %d:\n got %q\nwant %q", step, got, want)
				}
			}
		})
	}
}

func filesIn(dir string) (files []string) {
	_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, _ error) error {
		if !e.IsDir() {
			files = append(files, path)
		}
		return nil
	})
	return sortedUnique(files)
}

func TestIndexSaysWhenItGaveUp(t *testing.T) {
	dirs := paths.Dirs{Workspace: t.TempDir()}
	if err := os.MkdirAll(dirs.Workspace+"/a/b/c/d", 0o755); err != nil {
		t.Fatal(err)
	}
	for b, wantGap := range map[budget]bool{{9, 9, 9}: false, {9, 3, 9}: true, {9, 9, 2}: true} {
		x := newIndex(dirs, "", dirs.Secrets(), b, make(chan struct{}))
		if err := x.incomplete(); (err != nil) != wantGap {
			t.Errorf("%+v: gap = %v", b, err)
		}
		x.close()
	}
}
