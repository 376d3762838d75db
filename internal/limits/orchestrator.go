package limits

import "time"

// The loop.
const (
	// Steps is the default number of requests in one turn: room for a long
	// task, and an end to one that is left unattended.
	Steps = 500
	// ParallelCalls bounds the calls of one step that run at once, and so the
	// descriptors and memory that they hold.
	ParallelCalls = 8
	// ResultOrder is how long a result waits for that of the call before it, so that
	// both are reported in order. It makes a script's output repeatable, and is too
	// short for a person to notice.
	ResultOrder = 500 * time.Millisecond
	// Followups is how often hooks may extend one turn, so that a hook that is
	// never satisfied cannot keep it going.
	Followups = 5
	// Continuations is how often a reply that hit the output limit is resumed.
	Continuations = 3
)

// Retries. Six attempts span about 15 seconds, which outlasts most overloads
// and still reports a dead server soon.
const (
	Attempts   = 6
	RetryDelay = 500 * time.Millisecond
	// RetryAfter is the longest delay that a server may ask for. A longer one
	// is a quota, and the user is better told at once.
	RetryAfter = 5 * time.Minute
)

// ClassifyTime is how long a small model may delay a turn to class its prompt.
const ClassifyTime = 3 * time.Second

// Stalls.
const (
	// StallReset is the number of repeats that forces a change of strategy. Two can be
	// legitimate.
	StallReset = 3
	// StallStop is the number of repeats that ends the turn.
	StallStop = 6
	// StallCycle is the longest cycle of calls that is looked for.
	StallCycle = 5
	// FileFailures is how many file calls fail in a row before the model is
	// pointed to the shell.
	FileFailures = 3
)

// The context window.
const (
	// Window is assumed for a model whose size is unknown. If it is too large,
	// the first overflow error corrects it.
	Window = 128_000
	// HandoffPercent of the window starts a handoff, leaving room for a reply.
	HandoffPercent = 80
	// HandoffFailures is how many overflows one request may recover from, and how
	// many summaries in a row one turn tries in vain; each may be billed.
	HandoffFailures = 2
)
