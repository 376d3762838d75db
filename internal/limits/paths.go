package limits

import "time"

// Bounds on paths, and on edits that race with others.
const (
	// PathBytes is the longest path that the kernel takes. Beyond it, nobody can
	// check whether a name is a link.
	PathBytes = 4095
	// PathDepth bounds the folders in a path. Work on a path grows faster than
	// its depth, and no real project comes near this.
	PathDepth = 200

	// EditLockWait is how long an edit waits for other agents' edits in the same
	// folder. After that it relies on noticing a change.
	EditLockWait = 5 * time.Second
	// EditAttempts is how often an edit starts over because someone else saved
	// the file meanwhile.
	EditAttempts = 20
	// EditRetryDelay is the pause before each new start.
	EditRetryDelay = 5 * time.Millisecond

	// RepositoryEntries bounds the search for secret files in the part of a
	// repository that lies outside the workspace, which commands wait for.
	RepositoryEntries = 100_000

	// GlobAlternatives bounds the patterns that the braces of one rule become for git.
	GlobAlternatives = 256
)
