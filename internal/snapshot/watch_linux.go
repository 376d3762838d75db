package snapshot

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
)

// watcher collects the paths that change, through inotify. The kernel queues an
// event before the change returns, so reading the queue is enough to be exactly
// up to date. A nil watcher knows nothing.
type watcher struct {
	mu      sync.Mutex
	fd      int // below 0 once it has given up
	limit   int
	buffer  []byte
	folders map[int32]watch
	// local holds the devices whose file systems are known to report every change.
	local   map[uint64]bool
	touched map[name]bool
	// overflowed is set if events were lost since the last take.
	overflowed bool
}

// watch is a watched folder. One that is not entered, such as an ignored one,
// counts as touched itself when an entry comes or goes.
type watch struct {
	path    name
	entered bool
}

const entryEvents = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE

// newWatcher returns nil if the user has no inotify instance left.
func newWatcher(limit int) *watcher {
	if limit < 0 {
		text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches") // unknown, the old default stands
		most, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		limit = max(most, 8192) / limits.UndoWatchShare
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, limit: limit, buffer: make([]byte, 16<<10), folders: map[int32]watch{}, local: map[uint64]bool{}, touched: map[name]bool{}}
}

func (w *watcher) close() {
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.giveUp()
	}
}

func (w *watcher) working() bool {
	if w == nil {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.fd >= 0
}

func (w *watcher) giveUp() {
	if w.fd >= 0 {
		go unix.Close(w.fd) // the kernel takes some milliseconds over it
		w.fd = -1
	}
}

// add watches a folder, or gives up for good if it cannot.
func (w *watcher) add(n name, path string, entered bool) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fd < 0 {
		return
	}
	mask := uint32(entryEvents | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_EXCL_UNLINK)
	if entered {
		mask |= unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_MOVE_SELF | unix.IN_DELETE_SELF
	}
	id, err := unix.InotifyAddWatch(w.fd, path, mask)
	switch {
	case n != "." && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.ENOTDIR)):
		// The folder above it tells when that changes.
	case err != nil || len(w.folders) >= w.limit || entered && !w.isLocal(path):
		w.giveUp()
	default:
		w.folders[int32(id)] = watch{n, entered}
	}
}

// isLocal reports whether all changes to a folder go through this kernel. On a
// shared file system, an editor elsewhere changes files with no event here.
func (w *watcher) isLocal(path string) bool {
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil {
		return true // it is gone again
	}
	device := uint64(st.Dev) //nolint:unconvert // it has 32 bits on some machines
	if !w.local[device] {
		const zfs, bcachefs = 0x2fc12fc1, 0xca451a4e
		var system unix.Statfs_t
		w.local[device] = unix.Statfs(path, &system) == nil && slices.Contains([]uint32{
			unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
			unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs, bcachefs,
		}, uint32(system.Type))
	}
	return w.local[device]
}

// read takes in the queued events, and returns the paths that were deleted or moved away.
func (w *watcher) read() (gone []name) {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.fd >= 0 {
		size, err := unix.Read(w.fd, w.buffer)
		if err != nil {
			w.overflowed = w.overflowed || !errors.Is(err, unix.EAGAIN)
			break
		}
		for data := w.buffer[:size]; len(data) >= unix.SizeofInotifyEvent; {
			id, mask := int32(binary.NativeEndian.Uint32(data)), binary.NativeEndian.Uint32(data[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(data[12:])
			if n := w.note(id, mask, unix.ByteSliceToString(data[unix.SizeofInotifyEvent:end])); n != "" && mask&(unix.IN_DELETE|unix.IN_MOVED_FROM) != 0 {
				gone = append(gone, n)
			}
			data = data[end:]
		}
	}
	return gone
}

// note returns the path that an event touches, if any.
func (w *watcher) note(id int32, mask uint32, base string) name {
	folder, known := w.folders[id]
	if mask&unix.IN_IGNORED != 0 {
		delete(w.folders, id)
	}
	n := name(base)
	switch {
	case mask&(unix.IN_Q_OVERFLOW|unix.IN_UNMOUNT) != 0, folder.path == "." && mask&(unix.IN_MOVE_SELF|unix.IN_DELETE_SELF) != 0:
		w.overflowed = true
		return ""
	case !known || base == "":
		return ""
	case !folder.entered:
		n = folder.path
	case folder.path != ".":
		n = folder.path + "/" + n
	}
	w.touched[n] = w.touched[n] || mask&entryEvents != 0
	return n
}

// take returns the paths touched since the last time, each with whether it was
// created, removed or replaced. It reports whether the list is complete.
func (w *watcher) take() (touched map[name]bool, complete bool) {
	if w.read(); w == nil {
		return nil, false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	touched, complete = w.touched, w.fd >= 0 && !w.overflowed
	w.touched, w.overflowed = map[name]bool{}, false
	return touched, complete
}
