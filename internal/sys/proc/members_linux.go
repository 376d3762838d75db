package proc

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

// Family lists the running members of the process's family.
func (p *Process) Family() (members []int) {
	for pid := range pids() {
		if group, err := syscall.Getpgid(pid); err != nil || group == 0 {
			continue
		} else if group == p.pid {
			members = append(members, pid)
			continue
		}
		env, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // not ours if unreadable
		if p.mark != "" && bytes.Contains(env, []byte(p.mark.entry())) {
			members = append(members, pid)
		}
	}
	return members
}
