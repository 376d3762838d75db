package helper

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// stage holds the helper's private folders. It lies where no workspace can, and where
// each process gets another mount on top.
const stage = "/dev/pts"

// setUpMounts prepares the helper's own mount namespace, from which the others are copied.
func setUpMounts() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return failed("mount", "/", err)
	}
	// A container that masks parts of /proc refuses this. Then ps shows the
	// wrong numbers, and nothing else changes.
	_ = unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
	if err := unix.Mount("tmpfs", stage, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=0700"); err != nil {
		return failed("mount", stage, err)
	}
	for _, dir := range []string{"/tmp", PrivateTemp, "/dev/pts"} {
		if err := os.MkdirAll(stage+dir, 0o700); err != nil {
			return err
		}
	}
	return failed("mount", "devpts", unix.Mount("devpts", stage+"/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=0620"))
}

// arrangeMounts shapes a fresh copy of the helper's namespace. Landlock alone
// would not do: it cannot deny a path inside an allowed one, nor stop chmod.
func arrangeMounts(r *Request) error {
	if err := mountScratch(r); err != nil {
		return err
	}
	var writable, private, kept trees
	defer func() { writable.close(); private.close(); kept.close() }()
	// Copied now, these stay writable when all else is made read-only.
	if err := writable.copy("", r.Write...); err != nil {
		return err
	}
	if err := private.copy(stage, privateFolders(r)...); err != nil {
		return err
	}
	// The kernel will not rename a mount point, even one that is out of sight
	// under the copies. In sight, it would make every rename across it fail.
	for _, dir := range r.Pinned {
		if err := unix.Mount(dir, dir, "", unix.MS_BIND|unix.MS_REC, ""); err != nil && !missing(err) {
			return failed("pin", dir, err)
		}
	}
	if err := setAttributes(unix.AT_FDCWD, "/", unix.MOUNT_ATTR_RDONLY); err != nil {
		return err
	}
	if err := writable.attach(); err != nil {
		return err
	}
	if err := cover(r); err != nil {
		return err
	}
	for pair := r.Replaced; len(pair) >= 2; pair = pair[2:] {
		if err := bind(pair[1], pair[0], unix.MOUNT_ATTR_RDONLY); err != nil {
			return err
		}
	}
	// Copied only now, these carry their masks wherever they end up.
	if err := kept.copy("", r.Kept...); err != nil {
		return err
	}
	if err := private.attach(); err != nil {
		return err
	}
	for _, t := range kept {
		t.makeMountPoint()
	}
	return kept.attach()
}

func privateFolders(r *Request) []string {
	folders := []string{"/dev/pts"}
	if r.Flags&Exec != 0 {
		folders = append(folders, "/dev/shm")
	}
	if r.Flags&PrivateTmp != 0 {
		folders = append(folders, "/tmp")
	}
	return folders
}

// coverIn is cover in the mount namespace of a running process.
func coverIn(mounts int, r *Request) error {
	if err := enterMounts(mounts); err != nil {
		return err
	}
	return cover(r)
}

func enterMounts(mounts int) error {
	if err := unix.Unshare(unix.CLONE_FS); err != nil {
		return failed("unshare", "", err)
	}
	return failed("enter the mount namespace", "", unix.Setns(mounts, unix.CLONE_NEWNS))
}

// cover protects and hides what is not so already.
func cover(r *Request) error {
	for _, path := range r.Protected {
		var fs unix.Statfs_t
		if !isLink(path) && unix.Statfs(path, &fs) == nil && fs.Flags&unix.ST_RDONLY != 0 {
			continue
		}
		if err := bind(path, path, unix.MOUNT_ATTR_RDONLY); err != nil {
			return err
		}
	}
	for _, path := range r.Hidden {
		if err := hide(path); err != nil && !missing(err) {
			return failed("hide", path, err)
		}
	}
	return nil
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

// hide puts an empty folder over a folder, and over a file a device that cannot
// be opened. Unlike an empty file, that is an error even for root, and the
// libraries that load .env files pass it over.
func hide(path string) error {
	var st unix.Stat_t
	if err := unix.Lstat(path, &st); err != nil {
		return err
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFCHR:
		return nil
	case unix.S_IFDIR:
		if st.Mode&0o7777 == unix.S_ISVTX && isMountPoint(path) {
			return nil
		}
		return unix.Mount("hidden", path, "tmpfs", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "mode=1000")
	}
	return bind(os.DevNull, path, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
}

func isMountPoint(path string) bool {
	var st unix.Statx_t
	return unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, 0, &st) == nil && st.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}

// bind mounts source on target, following a link at the end of neither.
func bind(source, target string, attributes uint64) error {
	fd, err := unix.OpenTree(unix.AT_FDCWD, source, cloneTree|unix.AT_SYMLINK_NOFOLLOW)
	if err == nil {
		defer unix.Close(fd)
		if err = setAttributes(fd, "", attributes); err == nil {
			err = tree{fd, target}.attach()
		}
	}
	if missing(err) {
		return nil
	}
	return failed("cover", target, err)
}

func setAttributes(fd int, path string, set uint64) error {
	return failed("mount_setattr", path, unix.MountSetattr(fd, path, unix.AT_RECURSIVE|unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: set}))
}

func missing(err error) bool { return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) }

const cloneTree = unix.OPEN_TREE_CLONE | unix.OPEN_TREE_CLOEXEC | unix.AT_RECURSIVE

// tree is a detached copy of some mounts, and where it belongs.
type tree struct {
	fd     int
	target string
}

func (t tree) attach() error {
	return unix.MoveMount(t.fd, "", unix.AT_FDCWD, t.target, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

// makeMountPoint leaves the errors to attach: the point may be there already.
func (t tree) makeMountPoint() {
	var st unix.Stat_t
	if unix.Fstat(t.fd, &st) == nil && st.Mode&unix.S_IFMT == unix.S_IFDIR {
		_ = unix.Mkdir(t.target, 0o700)
	} else {
		_ = unix.Mknod(t.target, unix.S_IFREG|0o600, 0)
	}
}

type trees []tree

// copy takes each target from below the folder from.
func (ts *trees) copy(from string, targets ...string) error {
	for _, target := range targets {
		fd, err := unix.OpenTree(unix.AT_FDCWD, from+target, cloneTree)
		if missing(err) {
			continue
		} else if err != nil {
			return failed("copy the mounts of", target, err)
		}
		*ts = append(*ts, tree{fd, target})
	}
	return nil
}

func (ts trees) attach() error {
	for _, t := range ts {
		if err := t.attach(); err != nil && !missing(err) {
			return failed("mount", t.target, err)
		}
	}
	return nil
}

func (ts trees) close() {
	for _, t := range ts {
		unix.Close(t.fd)
	}
}

// within reports whether path is dir or lies below it. It repeats
// paths.Within, which this package cannot import and still start early.
func within(dir, path string) bool {
	return dir == "/" || path == dir || strings.HasPrefix(path, dir+"/")
}
