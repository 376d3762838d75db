package limits

import "time"

// Fetching a page.
const (
	// WebBytes of a page are read, after decompression. Longer ones are data,
	// for which a command serves better.
	WebBytes = 5 << 20
	// WebPage is how much Markdown one call returns, leaving room in a result
	// for the line that says how to get more.
	WebPage = 40_000
	// WebTime bounds a whole fetch, so that a server that drips cannot hold a turn.
	WebTime = 30 * time.Second
	// WebRedirects within one host are followed, as many as browsers' first few.
	WebRedirects = 8
)

// Language servers.
const (
	// LanguageWait is how long an edit's result waits for errors. What comes
	// later is told before a later request.
	LanguageWait = 2 * time.Second
	// LanguageGiveUp ends a check that a server never answers. Loading a large
	// project can take most of it.
	LanguageGiveUp = time.Minute
	// LanguageErrors are shown for one edit; the first explain the rest.
	LanguageErrors = 10
	// LanguageMessage bounds one message from a server.
	LanguageMessage = 16 << 20
)
