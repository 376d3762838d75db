// Package paths names every file and folder that mentask uses.
package paths

import "path/filepath"

// Dirs are the folders that one agent works with. All are absolute, and none
// need exist but Workspace, which is canonical.
type Dirs struct {
	Workspace string
	Home      string
	// Config, Data and Cache are mentask's own XDG folders.
	Config, Data, Cache string
}

// Under returns folders that all lie under root, for tests and the demo.
func Under(root string) Dirs {
	return Dirs{
		Workspace: filepath.Join(root, "work"),
		Home:      filepath.Join(root, "home"),
		Config:    filepath.Join(root, "home", ".config", "mentask"),
		Data:      filepath.Join(root, "home", ".local", "share", "mentask"),
		Cache:     filepath.Join(root, "home", ".cache", "mentask"),
	}
}

// Project is a path inside the workspace's .mentask folder.
func (d Dirs) Project(elem ...string) string {
	return filepath.Join(append([]string{d.Workspace, ".mentask"}, elem...)...)
}

// Database is the SQLite file of conversations.
func (d Dirs) Database() string { return filepath.Join(d.Data, "mentask.db") }

// TrustFile holds the user's approvals.
func (d Dirs) TrustFile() string { return filepath.Join(d.Data, "trust.json") }
