package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// gitIndex keeps git working in a repository that tracks a secret file. Git
// would call the hidden file modified, and "git diff" would die on it. So the
// sandbox shows git a copy of its index that says to assume the file unchanged.
type gitIndex struct {
	mu sync.Mutex
	// pairs caches the result of replacement for the index source and the hidden files names.
	source identity
	names  []string
	pairs  []string
}

// replacement returns the index and the staged content of hidden files, each
// with its stand-in, or nil if none is needed.
func (c *gitIndex) replacement(dirs paths.Dirs, hidden []string) []string {
	project := dirs.Projects()[0].Workspace
	if !slices.ContainsFunc(hidden, func(path string) bool { return paths.Within(project, path) }) {
		return nil
	}
	top, index := findGitIndex(dirs.Workspace)
	source := identify(index)
	if !source.is(unix.S_IFREG) {
		return nil
	}
	var names []string
	for _, path := range hidden {
		if name, ok := strings.CutPrefix(path, top+"/"); ok {
			names = append(names, name)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	gone := func(path string) bool { return !identify(path).exists() } // as after "git gc"
	if source != c.source || slices.ContainsFunc(c.pairs, gone) || !slices.Equal(names, c.names) {
		c.source, c.names, c.pairs = source, names, nil
		standIn := dirs.GitIndex(fmt.Sprintf("%.8x", sha256.Sum256([]byte(index))))
		if writeStandIn(index, standIn, names) {
			isHidden := func(path string) bool { return withinAny(hidden, path) }
			c.pairs = append([]string{index, standIn}, git.StagedStandIns(context.Background(), dirs, top, isHidden)...)
		}
	}
	return c.pairs
}

func findGitIndex(dir string) (top, index string) {
	for ; dir != "/"; dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		if linked := gitFileTarget(dotGit); linked != "" {
			return dir, filepath.Join(linked, "index")
		} else if identify(dotGit).is(unix.S_IFDIR) {
			return dir, filepath.Join(dotGit, "index")
		}
	}
	return "", ""
}

// writeStandIn reports whether it wrote one. Without it the secrets are just as
// well hidden, so a failure is no reason to stop a command.
func writeStandIn(index, standIn string, names []string) bool {
	info, err := os.Stat(index)
	if err != nil {
		return false
	}
	data, err := os.ReadFile(index)
	if err != nil || !assumeUnchanged(data, names) || os.MkdirAll(filepath.Dir(standIn), 0o700) != nil {
		return false
	}
	// Git compares the index's own time with those of its entries.
	return textfile.WriteAtomic(standIn, data, 0o600) == nil && os.Chtimes(standIn, time.Time{}, info.ModTime()) == nil
}

// assumeUnchanged sets that flag on the entries at or below names, in an index
// of version 2 or 3, and reports whether there were any. The checksum is left
// stale: only "git fsck" looks at it.
func assumeUnchanged(data []byte, names []string) (found bool) {
	const (
		header, statFields = 12, 40
		assumeValid        = 0x8000
		extended           = 0x4000
		lengthMask         = 0x0fff
	)
	if !bytes.HasPrefix(data, []byte("DIRC\x00\x00\x00\x02")) && !bytes.HasPrefix(data, []byte("DIRC\x00\x00\x00\x03")) || len(data) < header {
		return false
	}
	// The index does not say which hash the repository uses, but with the wrong
	// size an entry's stated length does not fit its name.
	for _, hashSize := range []int{20, 32} {
		var marked []int
		at, left := header, binary.BigEndian.Uint32(data[8:])
		for ; left > 0 && at+statFields+hashSize+4 < len(data); left-- {
			flagsAt := at + statFields + hashSize
			flags := binary.BigEndian.Uint16(data[flagsAt:])
			nameAt := flagsAt + 2
			if flags&extended != 0 {
				nameAt += 2
			}
			length := bytes.IndexByte(data[nameAt:], 0)
			if length <= 0 || min(length, lengthMask) != int(flags&lengthMask) {
				break
			}
			if withinAny(names, string(data[nameAt:nameAt+length])) {
				marked = append(marked, flagsAt)
			}
			at += (nameAt - at + length + 8) &^ 7
		}
		if left == 0 {
			for _, flagsAt := range marked {
				data[flagsAt] |= assumeValid >> 8
			}
			return len(marked) > 0
		}
	}
	return false
}
