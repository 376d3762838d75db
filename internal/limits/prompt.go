package limits

import "time"

// What the model is told about its tools and the project.
const (
	// FoundTools is how many matches find_tools returns: few enough that a model
	// picks rightly.
	FoundTools = 6
	// NewsTools is how many new tools are described; more are only counted.
	NewsTools = 5
	// Recurrences is how often one kind of work must occur before a tool is suggested
	// for it. Twice may be chance.
	Recurrences = 3
	// Shapes is how many occurrences of work are remembered for one workspace.
	Shapes = 2000

	// InstructionBytes caps the instruction files together, as other agents do.
	InstructionBytes = 32 << 10
	// ImportDepth is how far "@" imports are followed, as in Claude Code, and
	// InstructionFiles how many files they may bring the whole to.
	ImportDepth      = 5
	InstructionFiles = 200
	// SetupFiles caps the walk of one folder of commands, agents or rules, which
	// a link could lead anywhere.
	SetupFiles = 2000
	// DescriptionRunes is the longest description that Agent Skills allows.
	DescriptionRunes = 1024
	// CommandPathWords is how many words of a command are tried as paths, to find
	// the folders that it works in. Later ones are mostly inline text.
	CommandPathWords = 50
	// MemoryBytes is how much of the newest notes is in the prompt; find_tools reaches
	// the rest.
	MemoryBytes = 4 << 10
	// NoteBytes caps one note, which is a fact and not a document.
	NoteBytes = 1000
	// SkillListBytes caps the list of skills in the prompt; find_tools reaches the rest.
	SkillListBytes = 4 << 10
	// SnapshotEntries is how many names of the workspace's top folder are shown.
	SnapshotEntries = 40
	// SnapshotDirty is how many uncommitted files are named, and SnapshotGit how
	// long the first request waits to learn them.
	SnapshotDirty = 20
	SnapshotGit   = time.Second

	// PlanSteps bounds a checklist, which is repeated after each handoff.
	PlanSteps = 50
	// DelegateSteps is a sub-agent's own budget of requests.
	DelegateSteps = 60
)

// How many bytes of plugins and MCP tools are declared, unless the user says
// otherwise: some twenty tools, or five for a small model.
const (
	DeclaredBytes      = 8000
	DeclaredBytesLocal = 2000
)
