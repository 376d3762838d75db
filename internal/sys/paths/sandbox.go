package paths

import "path/filepath"

// SetAside holds the protected paths that a sandboxed process created.
func (d Dirs) SetAside() string { return filepath.Join(d.Data, "set-aside") }

// GitIndex is the sandbox's stand-in for the git index that key identifies.
func (d Dirs) GitIndex(key string) string { return filepath.Join(d.Cache, "git-index", key) }
