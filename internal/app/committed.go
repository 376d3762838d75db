package app

import (
	"context"
	"crypto/sha1" //nolint:gosec // it is git's name for content
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/git"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// startingCommitKey names a conversation's starting commit in the store.
const startingCommitKey = "head"

// noCommit is stored for a conversation that began before the first commit.
const noCommit = "none"

// committed knows the files with a secret's name in the commit at which a
// conversation began. Those are test fixtures, as a rule, and no secret to anyone
// with a clone. Later commits do not count: the agent could have made them.
type committed struct {
	mu sync.Mutex
	// commit is HEAD as it was when conversation began, or noCommit.
	conversation, commit string
	saved                bool
	// blobs holds the hashes of those files by path. It is filled on first use.
	blobs map[string]string
	// equal says of each version of a file whether it is its blob.
	equal map[textfile.Stamp]bool
}

// noteStartingCommit is called when a turn begins.
func (s *Session) noteStartingCommit(ctx context.Context) {
	c := &s.committed
	c.mu.Lock()
	defer c.mu.Unlock()
	id := s.ID()
	if c.commit != "" && c.conversation == id {
		return
	}
	c.conversation, c.commit, c.saved, c.blobs, c.equal = id, "", false, nil, map[textfile.Stamp]bool{}
	root := git.Root(s.dirs.Workspace)
	if root != "" && id != "" {
		c.commit, _ = s.store.State(ctx, id, startingCommitKey) // a failing store is reported by the turn
		c.saved = c.commit != ""
	}
	if root != "" && c.commit == "" {
		c.commit = git.Commit(ctx, s.dirs, root)
	}
	if c.commit == "" {
		c.commit = noCommit
	}
}

// saveStartingCommit is called when a turn ends, by when the conversation is stored.
func (s *Session) saveStartingCommit(ctx context.Context) {
	c := &s.committed
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.saved && git.Root(s.dirs.Workspace) != "" {
		c.saved = s.store.SetState(ctx, c.conversation, startingCommitKey, c.commit) == nil
	}
}

// isCommitted reports whether, in a trusted folder, a file's bytes equal its blob
// in the conversation's starting commit.
func (s *Session) isCommitted(path string) bool {
	root := git.Root(s.dirs.Workspace)
	if !paths.Within(root, path) || !s.trust.Trusted() {
		return false
	}
	ctx, c := context.Background(), &s.committed
	s.noteStartingCommit(ctx) // a call may come outside any turn
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.blobs == nil {
		c.blobs = s.secretBlobs(ctx, root, c.commit)
	}
	blob, stamp := c.blobs[path], textfile.StampOf(path)
	if blob == "" || stamp.Length > limits.TrackedSecretBytes {
		return false
	}
	equal, known := c.equal[stamp]
	if !known {
		equal = isBlob(path, blob)
		c.equal[stamp] = equal
	}
	return equal
}

func (s *Session) secretBlobs(ctx context.Context, root, commit string) map[string]string {
	blobs, secrets := map[string]string{}, s.dirs.Secrets()
	if commit == noCommit {
		return blobs
	}
	out, _ := git.Output(ctx, s.dirs, root, "ls-tree", "-r", "-z", commit) // then all stay hidden
	for entry := range strings.SplitSeq(string(out), "\x00") {
		facts, name, _ := strings.Cut(entry, "\t")
		if path := filepath.Join(root, name); strings.HasPrefix(facts, "100") && secrets.Match(path) {
			blobs[path] = facts[strings.LastIndexByte(facts, ' ')+1:]
		}
	}
	return blobs
}

func isBlob(path, hash string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	data, err := os.ReadFile(path)
	object := append(fmt.Appendf(nil, "blob %d\x00", len(data)), data...)
	return err == nil && (hash == fmt.Sprintf("%x", sha1.Sum(object)) || hash == fmt.Sprintf("%x", sha256.Sum256(object))) //nolint:gosec // as above
}
