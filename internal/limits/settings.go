package limits

const (
	// TextFileBytes caps a settings or instruction file. Real ones are a few
	// kilobytes, and a stranger's folder must not be able to fill the memory.
	TextFileBytes = 16 << 20
	// SymlinkHops is how many links one path may pass through, as in Linux.
	SymlinkHops = 40
	// SecretScanEntries is how many folder entries are looked at to find the
	// secret files of a workspace, nearest the root first: a few hundred
	// milliseconds at worst.
	SecretScanEntries = 200_000
)
