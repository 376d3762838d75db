package limits

import "time"

const (
	// TextFileBytes caps a settings or instruction file. Real ones are a few
	// kilobytes, and a stranger's folder must not be able to fill the memory.
	TextFileBytes = 16 << 20
	// SettingsBytes caps config.toml and mcp.json, which are read at every start,
	// also in a stranger's folder. It is room for some thousands of rules.
	SettingsBytes = 256 << 10
	// SymlinkHops is how many links one path may pass through, as in Linux.
	SymlinkHops = 40
	// ShownScriptBytes is the largest script of a hook or server that is kept
	// and shown as text. Nobody reviews more; a larger one is known by its hash.
	ShownScriptBytes = 256 << 10
	// HashedProgramBytes is the largest such program that is hashed at each
	// start, a fraction of a second's work. A larger one is known by its size and time.
	HashedProgramBytes = 64 << 20
	// CommandDepth is how deeply a command line may nest substitutions, blocks
	// and wrappers. People stop at three or four.
	CommandDepth = 64
	// CommandExpansion is how many folder entries and brace alternatives are
	// looked at to expand one command line. Past it, its words count as unknown.
	CommandExpansion = 20_000
	// CommandPathBytes caps the paths that one command line names, each of
	// which is looked up on the disk. A full expansion fits.
	CommandPathBytes = 2 << 20
	// GitTimeout bounds our own git calls. A status takes under a second even
	// in a very large repository.
	GitTimeout = 10 * time.Second
)
