package limits

import "time"

// Bounds on the sandbox.
const (
	// SandboxEntries is how many files and folders of a workspace are searched
	// for secret and protected paths: some seconds, once. Past it the sandbox
	// says that it cannot enforce them.
	SandboxEntries = 2_000_000
	// SandboxFolders does the same for the memory that each folder takes.
	SandboxFolders = 100_000
	// SandboxWatchShare is the part, one in so many, of the user's inotify
	// watches that the sandbox takes; editors need theirs. Further folders are
	// checked one by one before each command.
	SandboxWatchShare = 4
	// SlowGlob is how long the deny rules may take to search outside the
	// workspace before their matches are kept for SlowGlobReuse.
	SlowGlob      = 50 * time.Millisecond
	SlowGlobReuse = time.Minute
)
