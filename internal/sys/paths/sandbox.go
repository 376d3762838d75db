package paths

import "path/filepath"

// SetAside holds the protected paths that a sandboxed process created.
func (d Dirs) SetAside() string { return filepath.Join(d.Data, "set-aside") }

// GitIndex is the sandbox's stand-in for the git index that key identifies.
func (d Dirs) GitIndex(key string) string { return filepath.Join(d.Cache, "git-index", key) }

// StandIns holds the settings files that sandboxed programs get in place of the user's.
func (d Dirs) StandIns() string { return filepath.Join(d.Cache, "stand-ins") }

// NamedRules lists the allow rules of which the user has been told that they reach commands.
func (d Dirs) NamedRules() string { return filepath.Join(d.Data, "sandbox-rules.txt") }
