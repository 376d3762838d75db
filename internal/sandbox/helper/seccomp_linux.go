package helper

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// newestCall is the last system call that the filter was written for. A later
// one might do what an older one is denied, so it is reported as missing.
const newestCall = unix.SYS_FILE_SETATTR

// seccomp closes the ways out that neither namespaces nor Landlock see.
func (s *server) seccomp(r *Request) error {
	f := newFilter()
	// Programs fall back from these. io_uring opens sockets with no system call,
	// and the flags of clone3 lie where a filter cannot read them.
	f.deny(unix.ENOSYS, unix.SYS_IO_URING_SETUP, unix.SYS_CLONE3)
	// The kernel's keyrings hold the user's credentials.
	f.deny(unix.EPERM, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
		unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD)
	// In a user namespace of its own a process would have capabilities again.
	f.denyUnless(unix.SYS_UNSHARE, 0, unix.CLONE_NEWUSER, 0)
	f.denyUnless(unix.SYS_CLONE, 0, unix.CLONE_NEWUSER, 0)
	s.filterSockets(f, r)

	if r.Flags&Exec == 0 {
		// Landlock sees no file behind a memfd.
		f.deny(unix.EPERM, unix.SYS_MEMFD_CREATE, unix.SYS_EXECVEAT)
		f.deny(unix.EPERM, oldForkCalls()...)
		if s.Namespaces {
			// Our own fork passes by CLONE_NEWPID, for which the child lacks the capability.
			f.denyUnless(unix.SYS_CLONE, 0, unix.CLONE_THREAD|unix.CLONE_NEWPID, unix.CLONE_THREAD, unix.CLONE_NEWPID)
		} else {
			f.deny(unix.EPERM, unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_PIDFD_SEND_SIGNAL)
		}
	}
	if !s.Namespaces {
		f.deny(unix.EPERM, unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP,
			unix.SYS_SEMCTL, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK)
	}
	// Without read-only mounts, nothing else stops a change to a file's metadata.
	if !s.Namespaces && len(r.Write) == 0 {
		f.deny(unix.EPERM, oldMetadataCalls()...)
		f.deny(unix.EPERM, unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT,
			unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT, unix.SYS_FILE_SETATTR,
			unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT)
	}
	return f.install()
}

// filterSockets allows families by name, since some, such as vsock, pass
// through network namespaces.
func (s *server) filterSockets(f *filter, r *Request) {
	var families []uint32
	loopback := s.Namespaces && r.Flags&(Exec|HostNetwork) == Exec
	if loopback || r.Flags&(HostNetwork|ownNetwork) != 0 {
		families = []uint32{unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}
	}
	// The network namespace separates abstract Unix sockets, and Landlock those with a path.
	if loopback && s.Landlock >= LandlockSockets {
		families = append(families, unix.AF_UNIX)
	} else {
		// One of a pair of datagram sockets can still send to any address.
		const typeMask = 0xf
		f.denyUnless(unix.SYS_SOCKETPAIR, 1, typeMask, unix.SOCK_STREAM, unix.SOCK_SEQPACKET)
	}
	f.denyUnless(unix.SYS_SOCKET, 0, ^uint32(0), families...)
}

// filter is a BPF program. Between rules, its accumulator holds the call's number.
type filter []unix.SockFilter

// Offsets into the kernel's struct seccomp_data.
const (
	offsetNumber = 0
	offsetArch   = 4
	offsetArgs   = 16
)

// newFilter refuses the calls of other architectures, whose numbers differ.
func newFilter() *filter {
	f := &filter{}
	f.load(offsetArch)
	f.jump(unix.BPF_JEQ, auditArch, 1, 0)
	f.fail(unix.ENOSYS)
	f.load(offsetNumber)
	f.jump(unix.BPF_JGT, newestCall, 0, 1) // x32's numbers are far above
	f.fail(unix.ENOSYS)
	return f
}

func (f *filter) deny(errno unix.Errno, calls ...uint32) {
	for _, call := range calls {
		f.jump(unix.BPF_JEQ, call, 0, 1)
		f.fail(errno)
	}
}

// denyUnless denies a call unless the low half of an argument, masked, is one of allowed.
func (f *filter) denyUnless(call, arg, mask uint32, allowed ...uint32) {
	f.jump(unix.BPF_JEQ, call, 0, len(allowed)+4)
	f.load(offsetArgs + 8*arg)
	f.add(unix.BPF_ALU|unix.BPF_AND|unix.BPF_K, mask)
	for i, value := range allowed {
		f.jump(unix.BPF_JEQ, value, len(allowed)-i, 0)
	}
	f.fail(unix.EPERM)
	f.load(offsetNumber)
}

func (f *filter) add(code uint16, k uint32) { *f = append(*f, unix.SockFilter{Code: code, K: k}) }

func (f *filter) load(offset uint32) { f.add(unix.BPF_LD|unix.BPF_W|unix.BPF_ABS, offset) }

func (f *filter) fail(errno unix.Errno) {
	f.add(unix.BPF_RET|unix.BPF_K, unix.SECCOMP_RET_ERRNO|uint32(errno))
}

func (f *filter) jump(test uint16, k uint32, ifTrue, ifFalse int) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: k, Jt: uint8(ifTrue), Jf: uint8(ifFalse)})
}

func (f *filter) install() error {
	f.add(unix.BPF_RET|unix.BPF_K, unix.SECCOMP_RET_ALLOW)
	program := unix.SockFprog{Len: uint16(len(*f)), Filter: &(*f)[0]}
	// Without the flag, kernels before 5.16 slow the process down with a Spectre mitigation.
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return failed("seccomp", "", errno)
	}
	return nil
}
