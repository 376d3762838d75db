package packs

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Scope is where packs are installed: in one workspace, or globally for the user.
type Scope struct {
	Dirs   paths.Dirs
	Global bool
}

func (s Scope) String() string {
	if s.Global {
		return "global"
	}
	return "workspace"
}

// Dir returns the folder that holds plugins/, skills/ and the other item folders.
func (s Scope) Dir() string {
	if s.Global {
		return s.Dirs.Config
	}
	return s.Dirs.Project()
}

// path returns the full path of a file of the scope. In a workspace, which may be
// untrusted, it refuses a path that goes through a link.
func (s Scope) path(name string) (string, error) {
	path := filepath.Join(s.Dir(), name)
	if !s.Global && paths.Real("/", path) != path {
		return "", fmt.Errorf("%s is or lies behind a link, which packs do not follow in a workspace", s.Dirs.Show(path))
	}
	return path, nil
}

// servers returns the definitions in the scope's mcp.json.
func (s Scope) servers() (map[string]string, error) {
	data, err := s.readFile(serversFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return config.ServerDefinitions(s.Dirs.Show(filepath.Join(s.Dir(), serversFile)), data)
}

func (s Scope) readFile(name string) ([]byte, error) {
	path, err := s.path(name)
	if err != nil {
		return nil, err
	}
	return textfile.ReadBytes(path)
}
