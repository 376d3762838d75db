package limits

import "time"

// Fetching a page.
const (
	// WebBytes is how much of a page is read, after decompression. A longer one is data,
	// which a command handles better.
	WebBytes = 5 << 20
	// WebPage is how much Markdown one call returns, leaving room in a result
	// for the line that says how to get more.
	WebPage = 40_000
	// WebTime bounds a whole fetch, so that a slow server cannot hold up a turn.
	WebTime = 30 * time.Second
	// WebRedirects is how many redirects within one host are followed. More are likely a
	// loop.
	WebRedirects = 8
)
