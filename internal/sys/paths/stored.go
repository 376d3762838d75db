package paths

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
)

// Database is the SQLite file of conversations.
func (d Dirs) Database() string { return filepath.Join(d.Data, "mentask.db") }

// Snapshots holds the copies of workspaces that undo restores from.
func (d Dirs) Snapshots() string { return filepath.Join(d.Data, "undo") }

// WorkspaceSnapshots is this workspace's folder in [Dirs.Snapshots].
func (d Dirs) WorkspaceSnapshots() string {
	return filepath.Join(d.Snapshots(), hashPrefix(d.Workspace, 10))
}

// TrustFile holds the user's approvals.
func (d Dirs) TrustFile() string { return filepath.Join(d.Data, "trust.json") }

// KeyFile holds provider keys and tokens where there is no OS keyring.
func (d Dirs) KeyFile() string { return filepath.Join(d.Data, "keys.json") }

// Output holds the saved output of commands, which the agent reads unasked.
func (d Dirs) Output() string { return filepath.Join(d.Cache, "output") }

// PromptHistory holds what the user has typed at the prompt in this workspace.
func (d Dirs) PromptHistory() string {
	return filepath.Join(d.Data, "history", hashedName(d.Workspace)+".jsonl")
}

// PluginState holds the histories and off switches of the plugins in one folder.
func (d Dirs) PluginState(plugins string) string {
	return filepath.Join(d.Data, "plugins", hashedName(plugins))
}

// PluginStore is the folder where one plugin keeps its host.Put values, in a file for
// each workspace. The plugin is called name and lies in the folder plugins.
func (d Dirs) PluginStore(plugins, name string) string {
	return filepath.Join(d.Data, "plugin-stores", hashedName(filepath.Join(plugins, name)))
}

// PluginStoreFile is this workspace's file in [Dirs.PluginStore].
func (d Dirs) PluginStoreFile(plugins, name string) string {
	return filepath.Join(d.PluginStore(plugins, name), hashedName(d.Workspace)+".json")
}

// Attachments holds the files that plugins have handed over in a conversation,
// each as ID/NAME.
func (d Dirs) Attachments(conversation string) string {
	return filepath.Join(d.Data, "files", hashedName(conversation))
}

// SetAside is the folder to which the sandbox moves protected paths that a process
// created.
func (d Dirs) SetAside() string { return filepath.Join(d.Data, "set-aside") }

// GitIndex is the sandbox's stand-in for the git index that key identifies.
func (d Dirs) GitIndex(key string) string { return filepath.Join(d.Cache, "git-index", key) }

// StandIns holds the settings files that sandboxed programs get in place of the user's.
func (d Dirs) StandIns() string { return filepath.Join(d.Cache, "stand-ins") }

// ReportedRules is the file that records which allow rules the user has been told also
// apply to sandboxed commands.
func (d Dirs) ReportedRules() string { return filepath.Join(d.Data, "sandbox-rules.txt") }

// Server holds the principals and the lock of this workspace's server.
func (d Dirs) Server() string {
	return filepath.Join(d.Data, "server", hashPrefix(d.Workspace, 10))
}

// Events is the file of a conversation's numbered events, as the server sent them.
func (d Dirs) Events(conversation string) string {
	return filepath.Join(d.Data, "events", hashPrefix(conversation, 12))
}

// GitAttributes is where the attributes file that key identifies is kept.
func (d Dirs) GitAttributes(key string) string { return filepath.Join(d.Cache, "git-attributes", key) }

func hashedName(text string) string { return hashPrefix(text, 8) }

// hashPrefix returns the first n bytes of the SHA-256 of text, in hex. Users' files
// are stored under these names, so no caller's n may change.
func hashPrefix(text string, n int) string {
	return fmt.Sprintf("%.*x", n, sha256.Sum256([]byte(text)))
}
