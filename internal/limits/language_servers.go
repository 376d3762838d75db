package limits

import "time"

// Bounds on waiting for language servers.
const (
	// LanguageWait is how long an edit's result waits for errors. Those that come later
	// are reported before a later request.
	LanguageWait = 2 * time.Second
	// LanguageGiveUp ends a check that a server never answers. Loading a large
	// project can take most of it.
	LanguageGiveUp = time.Minute
	// LanguageErrors is how many errors are shown for one edit; later ones mostly follow
	// from the first.
	LanguageErrors = 10
	// LanguageMessage bounds one message from a server.
	LanguageMessage = 16 << 20
)

// Bounds on code_graph.
const (
	// GraphResults caps the places that code_graph lists, as a search is capped.
	GraphResults = 200
	// GraphFiles is how many files that hold a name are shown to a language server
	// at once. Each costs it a parse and a type check.
	GraphFiles = 200
	// GraphSymbols is how many declarations of one name have their uses listed;
	// past it the model is asked to pick. GraphTries is how many uses of a name
	// are followed in search of a declaration that no outline has.
	GraphSymbols = 5
	GraphTries   = 20
	// GraphWait lets a server load a large project before its first answer.
	GraphWait = 90 * time.Second
)
