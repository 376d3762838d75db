package limits

import "time"

const (
	// StopGrace is the time between TERM and KILL: enough for a program to remove its
	// lock files, and short enough that an interrupt feels prompt.
	StopGrace = 500 * time.Millisecond
	// KillWait bounds the wait for killed processes, since one that is stuck in
	// the kernel, on a dead network mount say, may never go.
	KillWait = 2 * time.Second
	// PipeWait is how long output is still copied after a child has exited. A
	// process that it left behind can hold the pipe open for ever.
	PipeWait = 100 * time.Millisecond
	// SurvivorPoll is how often we look whether the processes that a child left
	// behind are gone. They are not our children, so the kernel does not say.
	SurvivorPoll = 250 * time.Millisecond
)
