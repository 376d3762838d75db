package limits

// Bounds on a review.
const (
	// ReviewDiffBytes is how much of a change goes into a reviewer's first request,
	// about 15,000 tokens. The reviewer is given the names of the other files.
	ReviewDiffBytes = 60_000
	// ReviewFiles is the most changed files that one review takes: no model keeps
	// more than that in view.
	ReviewFiles = 500
)
