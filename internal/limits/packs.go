package limits

import "time"

const (
	// PackFileBytes caps one file of a pack. It leaves room for a skill's pictures
	// and reference texts, and keeps out programs that nobody can review.
	PackFileBytes = 2 << 20
	// PackBytes caps a whole pack, which is held in memory.
	PackBytes = 16 << 20
	// PackFiles caps the number of its files, which a person reviews.
	PackFiles = 2000
	// PackFetch is how long git may take to fetch a pack's one commit.
	PackFetch = 3 * time.Minute
)
