package limits

import "time"

// Bounds on commands and jobs.
const (
	// CommandTimeout applies when the model names none: enough for most test
	// suites, and short enough that a command that waits for input is noticed.
	CommandTimeout = 2 * time.Minute
	// CommandTimeoutMax also catches a timeout that was given in milliseconds.
	// Longer work belongs in a job.
	CommandTimeoutMax = time.Hour
	// CommandBytes is the most that Linux passes as one argument.
	CommandBytes = 128<<10 - 1
	// OutputHead and OutputTail are what the model sees of a long output. The
	// tail is the larger, because that is where a build says why it failed.
	OutputHead = 10_000
	OutputTail = 20_000
	// SecretBytes is the longest secret that is still scrubbed when a cut falls
	// inside it. An RSA key of 4096 bits fits.
	SecretBytes = 4 << 10
	// SavedOutputBytes caps the saved output of one command, so that a job that
	// prints for ever cannot fill the disk.
	SavedOutputBytes = 32 << 20
	// SavedOutputTotal and SavedOutputAge bound all saved output together.
	SavedOutputTotal = 256 << 20
	SavedOutputAge   = 7 * 24 * time.Hour
	// ProgressEvery and ProgressBytes throttle live output to what a person can
	// follow: about a screenful, ten times a second.
	ProgressEvery = 100 * time.Millisecond
	ProgressBytes = 4 << 10
	// JobSettle is how long a new job is watched before the call returns, so that a
	// mistyped command fails in the same step.
	JobSettle = 200 * time.Millisecond
	// Jobs is how many jobs a conversation has at once. More are a runaway loop.
	Jobs = 32
	// GitConfigWait bounds the reading of git's settings, which an include of a
	// named pipe would hold up for ever.
	GitConfigWait = 10 * time.Second
)
