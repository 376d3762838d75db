package cli

import (
	"cmp"
	"runtime/debug"
)

// release is set by the release script, through the linker.
var release string

// version is the release, or else what the go command recorded: a tag, or a
// pseudo-version that names the commit and says "+dirty" if it had changes.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(release, info.Main.Version, "(devel)")
	}
	return cmp.Or(release, "(devel)")
}
