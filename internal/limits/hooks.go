package limits

import "time"

// Bounds on command hooks.
const (
	// HookTimeout is the default time for a command hook: enough to run a
	// linter, and short enough that a hung guard is noticed.
	HookTimeout = time.Minute
	// HookOutputBytes caps what a hook prints. It leaves room for rewriting the
	// arguments of a call that writes a large file.
	HookOutputBytes = 4 << 20
	// HookReasonBytes is how much of a hook's stderr is kept as its reason.
	HookReasonBytes = 4_000
)
