package limits

import "time"

// Bounds on the sandbox.
const (
	// SandboxEntries is how many files and folders of a workspace are searched
	// for secret and protected paths: some seconds, once. Past it the sandbox
	// says that it cannot enforce them.
	SandboxEntries = 2_000_000
	// SandboxFolders bounds the folders of that search, each of which takes memory.
	SandboxFolders = 100_000
	// SandboxWatchShare divides the user's inotify watches: the sandbox takes at most a
	// quarter, since editors need theirs. Further folders are checked one by one before
	// each command.
	SandboxWatchShare = 4
	// SlowGlob is how long the deny rules may take to search outside the
	// workspace before their matches are kept for SlowGlobReuse.
	SlowGlob      = 50 * time.Millisecond
	SlowGlobReuse = time.Minute
)
