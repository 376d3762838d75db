package limits

import "time"

// Bounds on what an editor is sent.
const (
	// EditorSessions is how many of the latest conversations an editor is offered.
	EditorSessions = 200
	// EditorTitle is the most characters in a call's title: one wide line.
	EditorTitle = 200
	// EditorOutputBytes is the tail of a running call's output that an editor
	// is sent, about a screenful.
	EditorOutputBytes = 4_000
	// EditorOutputPause is the least time between two updates of that output, so that a
	// noisy command cannot flood the editor.
	EditorOutputPause = 100 * time.Millisecond
)
