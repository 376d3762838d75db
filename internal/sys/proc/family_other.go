//go:build !linux

package proc

import (
	"os/exec"
	"syscall"
)

func startSingle(cmd *exec.Cmd) (*Process, error) { return Start(cmd) }

// groupMember returns a number other than 0 while the group has members.
func groupMember(pgid, _ int) int {
	if syscall.Kill(-pgid, 0) != nil {
		return 0
	}
	return pgid
}

// signalMarked finds nothing: there is no /proc to read environments from.
func signalMarked(string, int, syscall.Signal) bool { return false }

// Family lists only the child itself: there is no /proc to find the others in.
func (p *Process) Family() []int { return []int{p.pid} }
