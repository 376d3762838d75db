package helper

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// spawn confines the calling thread and forks from it.
func (s *server) spawn(r *Request, files []int, reply *message) error {
	network := s.network
	if r.Flags&ownNetwork != 0 {
		network, files = files[len(files)-1], files[:len(files)-1]
	}
	attr := &syscall.ProcAttr{Dir: r.Dir, Env: r.Env, Sys: &syscall.SysProcAttr{Setsid: true}}
	for _, fd := range files {
		attr.Files = append(attr.Files, uintptr(fd))
	}
	if s.Namespaces {
		if err := enterNamespaces(r, network); err != nil {
			return err
		}
		mounts, err := openNamespace("mnt")
		if err != nil {
			return err
		}
		reply.fds = []int{mounts}
		if r.Flags&Alone != 0 {
			attr.Sys.Cloneflags = unix.CLONE_NEWPID
		}
	}
	if err := s.restrict(r); err != nil {
		return err
	}
	pid, err := syscall.ForkExec(r.Path, r.Args, attr)
	if err != nil {
		return failed("start", r.Path, err)
	}
	reply.pid = pid
	if r.Memory > 0 {
		// RLIMIT_AS would count the gigabyte that Go's runtime only reserves. The
		// call fails if the limit is lower already, or if the process has ended.
		_ = unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: uint64(r.Memory), Max: uint64(r.Memory)}, nil)
	}
	return nil
}

func enterNamespaces(r *Request, network int) error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return failed("make a mount namespace", "", err)
	}
	if r.Flags&HostNetwork == 0 {
		if err := enterNetwork(network); err != nil {
			return err
		}
	}
	if err := arrangeMounts(r); err != nil {
		return err
	}
	for _, path := range r.Watched {
		if err := watchPath(path); err != nil {
			return err
		}
	}
	return nil
}

// restrict takes from the calling thread, for good, all that r does not grant.
func (s *server) restrict(r *Request) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return failed("prctl", "", err)
	}
	if err := s.landlock(r); err != nil {
		return err
	}
	if err := s.seccomp(r); err != nil {
		return err
	}
	return dropCapabilities(s.Namespaces && r.Flags&Alone != 0)
}

// dropCapabilities leaves root its access to the files of other users, which
// mounts and Landlock still limit. CAP_SYS_ADMIN can be kept for the fork: exec
// takes it away, since it is in neither the inheritable nor the bounding set.
func dropCapabilities(keepAdmin bool) error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return failed("capget", "", err)
	}
	var keep uint32
	if unix.Geteuid() == 0 {
		keep = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID
	}
	if keepAdmin {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_SYS_ADMIN, 0, 0, 0); err != nil {
			return failed("prctl", "", err)
		}
		keep |= 1 << unix.CAP_SYS_ADMIN
	}
	keep &= sets[0].Permitted
	sets = [2]unix.CapUserData{{Effective: keep, Permitted: keep}}
	return failed("capset", "", unix.Capset(&header, &sets[0]))
}
