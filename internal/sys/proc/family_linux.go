package proc

import (
	"bytes"
	"iter"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func startSingle(cmd *exec.Cmd) (*Process, error) {
	return start(cmd, &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL})
}

// groupMember returns a running member of the group, or 0. It tries hint first.
// Zombies do not count: in a container whose first process reaps nothing, they
// stay for ever.
func groupMember(pgid, hint int) int {
	if !groupExists(pgid) {
		return 0
	}
	if runsIn(pgid, hint) {
		return hint
	}
	// Twice, because the last member may fork and exit while we read the list.
	for range 2 {
		for pid := range pids() {
			if runsIn(pgid, pid) {
				return pid
			}
		}
	}
	return 0
}

func runsIn(pgid, pid int) bool {
	if group, err := syscall.Getpgid(pid); err != nil || group != pgid {
		return false
	}
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The state follows the name, which stands in parentheses and may hold some.
	return err == nil && !bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z"))
}

// signalMarked sends sig to each process with mark in its environment, but for
// those in the group except, and reports whether there was one.
func signalMarked(mark string, except int, sig syscall.Signal) (found bool) {
	if mark == "" {
		return false
	}
	for pid := range pids() {
		if group, err := syscall.Getpgid(pid); err != nil || group == except || group == 0 {
			continue
		}
		if hasMark(pid, mark) && syscall.Kill(pid, sig) == nil {
			found = true
		}
	}
	return found
}

func hasMark(pid int, mark string) bool {
	env, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // not ours if unreadable
	return bytes.Contains(env, []byte(mark))
}

// Family lists the running members of the process's family.
func (p *Process) Family() (members []int) {
	for pid := range pids() {
		group, err := syscall.Getpgid(pid)
		if err == nil && group != 0 && (group == p.pid || p.mark != "" && hasMark(pid, p.mark.entry())) {
			members = append(members, pid)
		}
	}
	return members
}

func pids() iter.Seq[int] {
	return func(yield func(int) bool) {
		dir, err := os.Open("/proc")
		if err != nil {
			return
		}
		names, _ := dir.Readdirnames(-1) // part of the list is better than none
		dir.Close()
		for _, name := range names {
			if pid, err := strconv.Atoi(name); err == nil && !yield(pid) {
				return
			}
		}
	}
}
