package limits

import "time"

// The defaults of the limits on a plugin, which the user can change.
const (
	// PluginTimeout ends a call that hangs, and leaves room for one that builds or tests.
	PluginTimeout = 60 * time.Second
	// PluginMemory holds a large input several times over and spares the machine.
	PluginMemory = 2 << 30
	// PluginOutput caps what a call prints, and what it returns. The agent holds both in memory.
	PluginOutput = 8 << 20
	// PluginSource caps tool.go. It is far beyond what a model writes in one reply.
	PluginSource = 1 << 20
)

const (
	// PluginExamples caps examples.json, which holds the files of each example.
	PluginExamples = 8 << 20
	// PluginFiles caps the files that a plugin embeds, since a person approves them.
	PluginFiles = 1000
	// PluginFileBytes caps their size, since they are held in memory.
	PluginFileBytes = 8 << 20
	// PluginLongestTimeout caps //mentask:timeout. Longer work is a job, not a call.
	PluginLongestTimeout = 24 * time.Hour
	// PluginGrace is how long past its time limit a plugin has to return what it has so far.
	PluginGrace = time.Second
	// PluginTempPoll is how often a plugin's temp folder is measured. Memory fills
	// at a few tens of megabytes in that time.
	PluginTempPoll = 10 * time.Millisecond
	// PluginSaveTries is how often a save or a read starts again because another
	// agent saved the same plugin meanwhile.
	PluginSaveTries = 8
	// PluginDiffTree is the most files of a workspace in which a plugin's changes
	// are looked for, which takes two passes of up to half a second.
	PluginDiffTree = 100_000
	// PluginDiffMemory caps the file contents that are held to make a diff. A
	// changed file that did not fit is only named.
	PluginDiffMemory = 32 << 20
	// PluginDiffFile is the largest file that is shown as a diff, and where a diff ends.
	PluginDiffFile = 1 << 20
	// PluginDiffNames is how many changed files the model is told by name.
	PluginDiffNames = 50
	// PluginDiffShown is the longest diff that the model gets too, at about 500
	// tokens: less than reading the files again would cost.
	PluginDiffShown = 2000
	// PluginName is the longest tool name that every provider accepts.
	PluginName = 64
	// PluginProblems is how many errors of one source are listed; later ones
	// mostly follow from these.
	PluginProblems = 10
	// PluginProblemBytes cuts an error that quotes a very long expression or value.
	PluginProblemBytes = 1000
	// PluginSchemaNodes stops nested types from multiplying into a huge schema.
	PluginSchemaNodes = 2000
	// PluginCheckTimeout gives up on types that take exponential time to check. The
	// largest ordinary source needs about a second.
	PluginCheckTimeout = 15 * time.Second
	// PluginConstant caps a string constant made by joining others, which the
	// type checker spells out in the agent's memory.
	PluginConstant = 16 << 20
	// PluginWorkers is how many idle interpreters stay alive, at about 20 MB each.
	PluginWorkers = 6
	// PluginWorkerHeap retires an idle interpreter that holds more than this.
	PluginWorkerHeap = 64 << 20
	// PluginInnerCalls is how many of one plugin's host.Calls run at once.
	PluginInnerCalls = 8
	// PluginBuildTimeout covers compiling the standard library on a slow machine.
	PluginBuildTimeout = 10 * time.Minute
	// PluginBuilds is how many native builds are kept, at about 3 MB each.
	PluginBuilds = 100
	// PluginSettle is how long files must stay unchanged before they are reloaded, since
	// an editor's save is several events.
	PluginSettle = 40 * time.Millisecond
	// PluginClockTick is the coarsest step in which a usual kernel's file times move.
	PluginClockTick = 10 * time.Millisecond
	// PluginsSeenAtStart is the most plugins of a folder whose files are looked at
	// before the first request, at about 4 µs each. More wait for the first call.
	PluginsSeenAtStart = 200
	// PluginSimilarTools is how many similar tools are tried on a new plugin's examples, to
	// find one that already does its job.
	PluginSimilarTools = 3
	// PluginSimilarTimeout keeps a slow one of those from holding up the forging.
	PluginSimilarTimeout = 5 * time.Second
	// PluginSlowCall is how long a call runs before its plugin is worth compiling
	// even in a process that may end with the call.
	PluginSlowCall = 500 * time.Millisecond
)
