package limits

const (
	// PageTurns is how many turns of a conversation the page gets at once, so that a
	// long one opens as quickly as a short one.
	PageTurns = 25
	// PlottedTurns is how many of a plugin's latest turns its plot shows. More bars
	// would not fit a phone.
	PlottedTurns = 60
)
