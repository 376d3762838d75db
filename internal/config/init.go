package config

import (
	_ "embed" // for starter
	"errors"
	"io/fs"
	"os"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

//go:embed starter.toml
var starter string

// Init gives the workspace a config.toml in which everything is commented out,
// unless it has one. It follows no symlink out of the workspace.
func Init(dirs paths.Dirs) (created bool, err error) {
	root, err := os.OpenRoot(dirs.Workspace)
	if err != nil {
		return false, err
	}
	defer root.Close()
	if err := root.MkdirAll(".mentask", 0o755); err != nil {
		return false, err
	}
	f, err := root.OpenFile(".mentask/config.toml", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = f.WriteString(starter)
	return true, errors.Join(err, f.Close())
}
