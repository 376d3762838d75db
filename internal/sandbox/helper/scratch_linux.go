package helper

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// mountScratch makes the file systems that end with the process. They are kept
// in memory, so each is bounded by the process's memory limit.
func mountScratch(r *Request) error {
	if r.Flags&OwnTemp != 0 {
		// The extra quarter gives the caller time to see the limit passed, and to say so.
		if err := errors.Join(mountMemory(stage+"/dev/shm", r.Memory+r.Memory/4), os.Mkdir(stage+PrivateTemp, 0o700)); err != nil {
			return err
		}
	}
	if len(r.Layers)+len(r.Scratch) == 0 {
		return nil
	}
	const changes = stage + "/changes"
	if err := errors.Join(os.MkdirAll(changes, 0o700), mountMemory(changes, r.Memory)); err != nil {
		return err
	}
	for i, dir := range r.Scratch {
		// Some file systems take no overlay. There the folder stays read-only.
		if overlay(dir, fmt.Sprint(changes, "/", i), dir) != nil {
			r.Write = slices.DeleteFunc(r.Write, func(path string) bool { return path == dir })
		}
	}
	if len(r.Layers) == 0 {
		return nil
	}
	return overlay(r.Dir, changes, r.Layers...)
}

// overlay mounts the layers at target, the first on top. Writes go to the folder
// changes.
func overlay(target, changes string, layers ...string) error {
	if err := errors.Join(os.MkdirAll(changes+"/upper", 0o755), os.Mkdir(changes+"/work", 0o700)); err != nil {
		return err
	}
	// The layers are named by descriptor, since their paths may hold "," or ":".
	var lower []string
	for _, dir := range layers {
		fd, err := unix.Open(dir, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return failed("open", dir, err)
		}
		defer unix.Close(fd)
		lower = append(lower, fmt.Sprint("/proc/self/fd/", fd))
	}
	options := fmt.Sprintf("userxattr,lowerdir=%s,upperdir=%s/upper,workdir=%[2]s/work", strings.Join(lower, ":"), changes)
	return failed("mount an overlay on", target, unix.Mount("overlay", target, "overlay", unix.MS_NOSUID|unix.MS_NODEV, options))
}

// mountMemory mounts an empty file system of size bytes, or with 0 of the kernel's default size.
func mountMemory(dir string, size int64) error {
	options := "mode=0700"
	if size > 0 {
		options += fmt.Sprint(",size=", size)
	}
	return failed("mount", dir, unix.Mount("tmpfs", dir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, options))
}
