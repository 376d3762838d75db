package limits

// What the model is told about its tools and the project.
const (
	// FoundTools is how many matches find_tools returns: few enough that a model
	// picks rightly.
	FoundTools = 6
	// NewsTools is how many new tools are described; more are only counted.
	NewsTools = 5
	// Recurrences of one shape of work are the evidence for suggesting a tool.
	// Two may be chance.
	Recurrences = 3
	// Shapes is how many occurrences are remembered for one workspace.
	Shapes = 2000

	// InstructionBytes caps the instruction files together, as other agents do.
	InstructionBytes = 32 << 10
	// MemoryBytes of the newest notes are in the prompt; find_tools reaches the rest.
	MemoryBytes = 4 << 10
	// NoteBytes caps one note, which is a fact and not a document.
	NoteBytes = 1000
	// SkillListBytes caps the list of skills in the prompt; find_tools reaches the rest.
	SkillListBytes = 4 << 10
	// SnapshotEntries is how many names of the workspace's top folder are shown.
	SnapshotEntries = 40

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
