package forge_test

import (
	"os"
	"os/exec"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/trust"
)

// hideLandlock makes the kernel look like one without it, to this process and
// its children, for good.
func hideLandlock(t *testing.T) {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	runtime.LockOSThread()
	must(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program))); errno != 0 {
		t.Skip("no seccomp:", errno)
	}
}

func TestWhereTheKernelConfinesNothing(t *testing.T) {
	const inChild = "MENTASK_TEST_UNCONFINED"
	if os.Getenv(inChild) == "" {
		cmd := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), inChild+"=1")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v:\n%s", err, out)
		}
		return
	}
	hideLandlock(t)
	a := newAgent(t)

	// Even a plugin that only computes needs approval, and then a yes for each call.
	a.write(".mentask/plugins/scale.go", times("scale", 2))
	a.statuses("scale workspace untrusted")
	a.fails(a.call("scale", `{"n": 1}`), "held back")
	a.approveAll()
	a.gate.SetMode(trust.Auto)
	a.fails(a.call("scale", `{"n": 1}`), "the kernel will not hold", "nobody to ask")
	a.gate.SetMode(trust.Full)
	a.gives(a.call("scale", `{"n": 1}`), "2")

	a.stops(a.run("", source("x", "", "syscall", "return syscall.Getuid(), nil"), ""), "check", "cannot confine plugins")
}
