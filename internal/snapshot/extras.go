package snapshot

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/limits"
)

// extras are what a path has beside its content and permissions.
type extras struct {
	// Known is false in snapshots from before extras were saved.
	Known bool `json:"known"`
	// Bits are setuid, setgid and sticky.
	Bits fs.FileMode `json:"bits,omitzero"`
	UID  int         `json:"uid,omitzero"`
	GID  int         `json:"gid,omitzero"`
	// Xattrs is a JSON object of the extended attributes, which on Linux include
	// access lists. It is a string so that states can be compared.
	Xattrs string `json:"xattrs,omitempty"`
}

func extrasOf(path string, info fs.FileInfo) extras {
	x := extras{Known: true, Bits: info.Mode() & (fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)}
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		x.UID, x.GID = int(st.Uid), int(st.Gid)
	}
	if attrs := xattrsOf(path); len(attrs) > 0 {
		data, _ := json.Marshal(attrs) // bytes always encode
		x.Xattrs = string(data)
	}
	return x
}

func xattrsOf(path string) map[string][]byte {
	read := func(get func([]byte) (int, error)) ([]byte, bool) {
		size, err := get(nil)
		if err != nil || size > limits.UndoXattrBytes {
			return nil, false
		}
		data := make([]byte, size)
		if size > 0 {
			size, err = get(data)
		}
		return data[:max(size, 0)], err == nil
	}
	names, _ := read(func(buf []byte) (int, error) { return unix.Llistxattr(path, buf) })
	attrs := map[string][]byte{}
	for attr := range strings.FieldsFuncSeq(string(names), func(r rune) bool { return r == 0 }) {
		if value, ok := read(func(buf []byte) (int, error) { return unix.Lgetxattr(path, attr, buf) }); ok {
			attrs[attr] = value
		}
	}
	return attrs
}

// setMetadata gives a path its mode and extras. Only root may give a file away,
// and only some attributes are a user's to set, so those two may fail.
func setMetadata(root *os.Root, base string, want state) error {
	if x, path := want.Extras, filepath.Join(root.Name(), base); x.Known {
		_ = root.Lchown(base, x.UID, x.GID) // first, since it clears the setuid bit
		var attrs map[string][]byte
		_ = json.Unmarshal([]byte(x.Xattrs), &attrs) // an empty string stands for none
		for attr := range xattrsOf(path) {
			if _, wanted := attrs[attr]; !wanted {
				_ = unix.Lremovexattr(path, attr)
			}
		}
		for attr, value := range attrs {
			_ = unix.Lsetxattr(path, attr, value, 0)
		}
	}
	if want.Kind == link {
		return nil
	}
	return root.Chmod(base, want.Mode|want.Extras.Bits)
}
