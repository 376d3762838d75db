package helper

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

func oldForkCalls() []uint32 { return []uint32{unix.SYS_FORK, unix.SYS_VFORK} }

func oldMetadataCalls() []uint32 {
	return []uint32{unix.SYS_CHMOD, unix.SYS_CHOWN, unix.SYS_LCHOWN, unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT}
}
