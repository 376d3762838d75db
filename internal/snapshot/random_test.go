package snapshot

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// shuffle makes one random change among a few paths, so that files, folders and
// links often take each other's place. One that cannot be made is no change.
func (y *yard) shuffle(random *rand.Rand) {
	pick := func() string {
		names := []string{"a", "b", "a/a", "a/b", "b/a", "a/a/a"}
		return filepath.Join(y.dirs.Workspace, names[random.IntN(len(names))])
	}
	path, op := pick(), random.IntN(7)
	call := Call{Anywhere: true}
	if op == 0 {
		call = Call{Writes: []string{path}}
	}
	defer y.start(call)()
	switch op {
	case 0, 1, 2:
		path = paths.Real("/", path)
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		_ = os.WriteFile(path, fmt.Append(nil, random.IntN(3)), 0o644)
	case 3:
		_ = os.RemoveAll(path)
	case 4:
		_ = os.Rename(path, pick())
	case 5:
		_ = os.Symlink([]string{"a", "b"}[random.IntN(2)], path)
	case 6:
		_ = os.Chmod(path, 0o700+os.FileMode(random.IntN(8)))
	}
}

func TestRandomTurnsUndoAndRedoExactly(t *testing.T) {
	for seed := range uint64(25) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			y, random := newYard(t, ``), rand.New(rand.NewPCG(seed, 0))
			pictures := []map[string]string{y.picture()}
			for range 5 {
				for range 1 + random.IntN(6) {
					y.shuffle(random)
				}
				y.must(y.End())
				if now := y.picture(); !maps.Equal(now, pictures[len(pictures)-1]) {
					pictures = append(pictures, now)
				}
			}
			for i := len(pictures) - 2; i >= 0; i-- {
				y.undo()
				y.looksLike(pictures[i])
			}
			for _, want := range pictures[1:] {
				y.redo()
				y.looksLike(want)
			}
		})
	}
}
