package limits

import "time"

// Recall, kept calls and routines.
const (
	// RecallPromptBytes is how much of a prompt is compared and stored. A request
	// stands at the start; what follows is mostly pasted.
	RecallPromptBytes = 4 << 10
	// RecallTerms is how many terms of a prompt are indexed and looked up.
	RecallTerms = 48
	// RecallPostings is how many of the newest turns with one term are looked at,
	// which keeps a look-up as quick in a long history as in a short one.
	RecallPostings = 24
	// RecallCandidates is how many turns are then compared with the prompt in full.
	RecallCandidates = 8
	// RecallShownBytes caps the earlier prompt, and the earlier call, in the note
	// for the model. A short script fits whole, so the model can judge it.
	RecallShownBytes = 900
	// RecallWatchedFiles is how many of the files that a prompt names are watched, to
	// tell the call that changed them from calls that only read.
	RecallWatchedFiles = 16

	// RoutineTurns is how many of a plugin's latest turns are compared in pairs.
	RoutineTurns = 20
	// RoutineFileBytes caps a routines.json, which is read for each prompt.
	RoutineFileBytes = 256 << 10

	// KeptSampleBytes caps a file, and the result, in a kept program's example, and
	// KeptSamples the number of files. Examples are committed, so they hold no bulk data.
	KeptSampleBytes = 600
	KeptSamples     = 8
	// KeptGrace is how much longer a kept command's plugin may run than the command,
	// so that the command's own time-out is the one that is reported.
	KeptGrace = 10 * time.Second
	// KeptOutputBytes is how much of the output of a failed rerun is shown.
	KeptOutputBytes = 2000

	// ToolIdle is how long a tool may go unused and still be declared. A quarterly
	// job is still found by recall and find_tools.
	ToolIdle = 90 * 24 * time.Hour
)
