package helper

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

// This architecture never had the older calls.

func oldForkCalls() []uint32 { return nil }

func oldMetadataCalls() []uint32 { return nil }
