package snapshot

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
)

// All of mentask writes a file under such a name first, and then renames it.
const (
	temporaryPrefix = ".mentask-"
	temporarySuffix = ".tmp"
)

func isTemporary(base string) bool {
	return strings.HasPrefix(base, temporaryPrefix) && strings.HasSuffix(base, temporarySuffix)
}

// aloneNow returns the present time if no call is running in the repository, and
// otherwise the zero time.
func (h *History) aloneNow() time.Time {
	path := h.callLogPath()
	if lock, err := tryLock(path); err == nil {
		lock.Close()
	} else if exists(path) {
		return time.Time{}
	}
	return time.Now()
}

// removeLeftovers removes the temporary files that killed agents left: those that are
// old, and those from before aloneAt, a time at which no call was running.
func (h *History) removeLeftovers(temporaries []name, aloneAt time.Time) {
	before := time.Now().Add(-limits.UndoLeftoverAge)
	if aloneAt.After(before) {
		before = aloneAt
	}
	for _, n := range temporaries {
		var st unix.Stat_t
		if unix.Lstat(h.abs(n), &st) == nil && !mayBeAfter(st.Ctim.Nano(), before) {
			_ = unix.Unlink(h.abs(n)) // tried again at the next run
		}
	}
}

// removeLeftoversIn is removeLeftovers for the entries of folders. It lists each folder
// only once in the life of a History.
func (h *History) removeLeftoversIn(aloneAt time.Time, folders ...string) {
	for _, dir := range folders {
		if _, swept := h.cleaned.Load(dir); swept || !isFolder(dir) {
			continue
		}
		h.cleaned.Store(dir, true)
		entries, _ := os.ReadDir(dir) // what cannot be listed cannot be cleaned
		for _, e := range entries {
			if isTemporary(e.Name()) {
				h.removeLeftovers([]name{h.name(filepath.Join(dir, e.Name()))}, aloneAt)
			}
		}
	}
}
