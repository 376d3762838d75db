package limits

import "time"

const (
	// HookTimeout is the default time for a command hook: enough to run a
	// linter, and short enough that a hung guard is noticed.
	HookTimeout = time.Minute
	// HookOutputBytes caps what a hook prints. It leaves room for rewriting the
	// arguments of a call that writes a large file.
	HookOutputBytes = 4 << 20
	// HookReasonBytes is how much of a hook's stderr is kept as its reason.
	HookReasonBytes = 4_000

	// MCPStart is each MCP server's time to start and list its tools. The first
	// run of an npx or uvx server downloads it.
	MCPStart = time.Minute
	// MCPWait is how long a command with no prompt waits for servers to start.
	// One that is later is still reached by call_tool.
	MCPWait = 10 * time.Second
	// MCPCall is how long a server may be silent about a call. Progress starts
	// the time afresh.
	MCPCall = 5 * time.Minute
	// MCPGoodbye is how long a server has to end by itself once we hang up.
	MCPGoodbye = 300 * time.Millisecond
	// MCPLastAnswers is how long we still work on a client's requests after it
	// has closed its output. Clients wait about as long before they send TERM.
	MCPLastAnswers = 2 * time.Second
	// MCPBackoff is the pause before the first restart, and doubles with each.
	MCPBackoff = 250 * time.Millisecond
	// MCPRestarts is how often in a row a server is restarted. Together the
	// pauses come to about 16 seconds.
	MCPRestarts = 6
	// MCPStable is how long a server must have run for its earlier crashes to
	// be forgotten.
	MCPStable = time.Minute
	// MCPMessageBytes caps one message from a server, which may hold images.
	MCPMessageBytes = 16 << 20
	// MCPLogBytes is how much of the end of a server's stderr is kept.
	MCPLogBytes = 32 << 10
	// MCPListItems ends a list of tools, prompts or resources whose pages never do.
	MCPListItems = 5_000
	// MCPNameBytes is the longest tool name that every model service accepts.
	MCPNameBytes = 64
	// MCPImageBytes is the largest image that is kept. It is scaled down when it is sent.
	MCPImageBytes = 10_000_000
	// MCPTextBytes caps a server's instructions, which every request repeats, and
	// each text of its questions.
	MCPTextBytes = 4 << 10
	// MCPFormFields is more questions than a user would answer for one call.
	MCPFormFields = 50
	// MCPFormTries is how often a question is put while the answer does not fit.
	MCPFormTries = 3
	// MCPLogin is how long a login waits for the user in the browser.
	MCPLogin = 5 * time.Minute

	// EditorSessions is how many of the latest conversations an editor is offered.
	EditorSessions = 200
	// EditorTitle is the most characters in a call's title: one wide line.
	EditorTitle = 200
	// EditorOutputBytes is the tail of a running call's output that an editor
	// is sent, about a screenful.
	EditorOutputBytes = 4_000
	// EditorOutputPause lies between two such updates, so that a noisy command
	// cannot flood the editor.
	EditorOutputPause = 100 * time.Millisecond
)
