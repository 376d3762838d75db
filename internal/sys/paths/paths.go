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

// UserConfig is the user's config.toml.
func (d Dirs) UserConfig() string { return filepath.Join(d.Config, "config.toml") }

// UserMCP is the user's list of MCP servers.
func (d Dirs) UserMCP() string { return filepath.Join(d.Config, "mcp.json") }

// ProjectMCP names the workspace's lists of MCP servers. The later one wins.
func (d Dirs) ProjectMCP() []string {
	return []string{filepath.Join(d.Workspace, ".mcp.json"), d.Project("mcp.json")}
}

// UserSkills names the folders of the user's own skills, which the agent reads unasked.
func (d Dirs) UserSkills() []string {
	return []string{
		filepath.Join(d.Config, "skills"),
		filepath.Join(d.Home, ".agents", "skills"),
		filepath.Join(d.Home, ".claude", "skills"),
	}
}

// WithState returns d with mentask's own three folders under dir.
func (d Dirs) WithState(dir string) Dirs {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = Real("/", abs)
	}
	d.Config, d.Data, d.Cache = filepath.Join(dir, "config"), filepath.Join(dir, "data"), filepath.Join(dir, "cache")
	return d
}
