package config

import (
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/trust"
)

// CommandItem is what the user approves of a definition that runs command in the
// workspace: the definition, and the workspace's scripts that the command names.
func CommandItem(dirs paths.Dirs, kind, name, definition, command string) trust.Item {
	l := launch{dirs: dirs, kind: kind, name: name, definition: definition, dir: dirs.Workspace, command: command}
	return l.item()
}
