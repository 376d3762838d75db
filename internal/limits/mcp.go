package limits

import "time"

// Bounds on the MCP servers that mentask uses, and on the clients that use it as
// a server.
const (
	// MCPStart is each MCP server's time to start and list its tools. The first
	// run of an npx or uvx server downloads it.
	MCPStart = time.Minute
	// MCPWait is how long a command with no prompt waits for servers to start. The tools
	// of a slower server can still be reached by call_tool.
	MCPWait = 10 * time.Second
	// MCPCall is how long a server may be silent about a call. Progress starts
	// the time afresh.
	MCPCall = 5 * time.Minute
	// MCPGoodbye is how long a server has to exit by itself once its input is closed.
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
	// MCPListItems stops a list of tools, prompts or resources that has endless pages.
	MCPListItems = 5_000
	// MCPNameBytes is the longest tool name that every model service accepts.
	MCPNameBytes = 64
	// MCPImageBytes is the largest image that is kept. It is scaled down when it is sent.
	MCPImageBytes = 10_000_000
	// MCPTextBytes caps a server's instructions, which every request repeats, and
	// each text of its questions.
	MCPTextBytes = 4 << 10
	// MCPFormFields caps the fields of a server's form. No user would answer more for
	// one call.
	MCPFormFields = 50
	// MCPFormTries is how often a question is asked while the answer is invalid.
	MCPFormTries = 3
	// MCPLogin is how long a login waits for the user in the browser.
	MCPLogin = 5 * time.Minute
)
