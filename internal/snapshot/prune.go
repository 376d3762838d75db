package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
)

// prune drops the oldest records of a kind that are over the limits, but never the newest.
func (h *History) prune(suffix string) {
	var count int
	var size int64
	for _, dir := range slices.Backward(h.recordDirs(suffix)) {
		if _, err := os.Stat(filepath.Join(dir, journalFile)); !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if info, err := os.Stat(filepath.Join(dir, recordPack)); err == nil {
			size += info.Size()
		}
		if count++; count > 1 && (count > h.bounds.turns || size > h.bounds.turnBytes) {
			_ = h.discard(dir) // tried again after the next turn
		}
	}
}

// pruneOthers drops the snapshots of the workspaces that were used longest ago.
func (h *History) pruneOthers() {
	root := filepath.Dir(h.dir)
	entries, _ := os.ReadDir(root) // pruning can wait
	inUse := []string{h.dir, filepath.Dir(h.callLogPath())}
	var others []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil && !slices.Contains(inUse, filepath.Join(root, e.Name())) {
			others = append(others, info)
		}
	}
	slices.SortFunc(others, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, info := range others {
		dir := filepath.Join(root, info.Name())
		size, busy := diskUse(dir)
		if total += size; busy || total <= h.bounds.storeBytes && time.Since(info.ModTime()) < limits.UndoAge {
			continue
		}
		if lock, err := tryLock(dir); err == nil {
			os.RemoveAll(dir)
			lock.Close()
		}
	}
}

// diskUse returns the size of a workspace's snapshots, and whether a turn is running there.
func diskUse(dir string) (size int64, busy bool) {
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, _ error) error { // what vanished takes no room
		if info != nil {
			size += info.Size()
		}
		if filepath.Base(path) == journalFile {
			lock, err := tryLock(path)
			if busy = busy || err != nil; err == nil {
				lock.Close()
			}
		}
		return nil
	})
	return size, busy
}
