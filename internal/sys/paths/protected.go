package paths

import (
	"path/filepath"
	"slices"
	"strings"
)

// Protected lists what no writer changes unasked, because a change there would
// run code or widen rights later. Each path covers all below it, and need not
// exist. Where one is a symlink, its target is listed too.
func (d Dirs) Protected() []string {
	list := append(ProtectedIn(d.Workspace), d.UserConfig(), d.UserMCP())
	for _, path := range list {
		if target := Real("/", path); target != path {
			list = append(list, target)
		}
	}
	list = slices.DeleteFunc(list, func(path string) bool { return Within(d.Config, path) })
	return append(list, d.Config, d.Data, d.Cache)
}

// ProtectedIn lists the protected paths of a project in the folder dir. They need not exist.
func ProtectedIn(dir string) []string {
	d := Dirs{Workspace: dir}
	return append(d.ProjectMCP(), filepath.Join(dir, ".git"), d.Project("config.toml"))
}

// IsProtected reports whether the clean absolute path is protected. Beyond
// [Dirs.Protected] that covers the same names in any other folder, such as the
// .git of a nested repository.
func (d Dirs) IsProtected(path string) bool {
	lower := strings.ToLower(path)
	if Within(d.Workspace, path) {
		lower = "/" + strings.ToLower(d.Show(path))
	}
	if strings.Contains(lower+"/", "/.git/") {
		return true
	}
	for _, name := range []string{"/.mcp.json", "/.mentask/mcp.json", "/.mentask/config.toml"} {
		if strings.HasSuffix(lower, name) {
			return true
		}
	}
	return slices.ContainsFunc(d.Protected(), func(dir string) bool { return withinFold(dir, path) })
}
