//go:build !linux

package proc

// Family lists only the child itself: there is no /proc to find the others in.
func (p *Process) Family() []int { return []int{p.pid} }
