package paths

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"sync"

	"github.com/adrg/xdg"

	"github.com/mentask-go/mentask/internal/limits"
)

// Resolve finds the folders for an agent that works in workspace, which is the
// current folder if empty. All come back canonical. The XDG defaults are the
// same on every platform, so that one page of documentation is right for all.
func Resolve(workspace string) (Dirs, error) {
	cwd, err := os.Getwd()
	if err != nil && !filepath.IsAbs(workspace) {
		return Dirs{}, fmt.Errorf("find the current folder: %w", err)
	}
	d := Dirs{Workspace: Real(cwd, workspace)}
	switch info, err := os.Stat(d.Workspace); {
	case errors.Is(err, fs.ErrNotExist):
		return Dirs{}, fmt.Errorf("the folder %s does not exist", d.Workspace)
	case err != nil:
		return Dirs{}, err
	case !info.IsDir():
		return Dirs{}, fmt.Errorf("%s is not a folder", d.Workspace)
	}
	if d.Home, err = home(); err != nil {
		return Dirs{}, err
	}
	xdgMutex.Lock()
	defer xdgMutex.Unlock()
	xdg.Reload()
	d.Config = d.ownFolder(xdg.ConfigHome, "XDG_CONFIG_HOME", ".config")
	d.Data = d.ownFolder(xdg.DataHome, "XDG_DATA_HOME", ".local/share")
	d.Cache = d.ownFolder(xdg.CacheHome, "XDG_CACHE_HOME", ".cache")
	return d, nil
}

func home() (string, error) {
	if dir := os.Getenv("HOME"); filepath.IsAbs(dir) {
		return Real("/", dir), nil
	}
	u, err := user.Current()
	if err != nil || !filepath.IsAbs(u.HomeDir) {
		return "", errors.New("cannot find your home folder; set HOME")
	}
	return Real("/", u.HomeDir), nil
}

// xdgMutex guards the package variables of xdg.
var xdgMutex sync.Mutex

// ownFolder returns mentask's folder in a base folder that xdg found. Unless the
// variable names that base exactly, the specification's default is used: xdg
// would choose ~/Library on macOS, expand a "~", or take "/" for an unset HOME,
// and users' files are in none of those places.
func (d Dirs) ownFolder(base, variable, standard string) string {
	if base == "" || base != os.Getenv(variable) {
		base = filepath.Join(d.Home, standard)
	}
	return Real(base, "mentask")
}

// Real returns where path, taken from the absolute folder dir, really leads. It
// follows links as the kernel does, so "link/.." is the parent of the link's
// target, and it works for paths that do not exist yet and links that dangle.
func Real(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = dir + "/" + path
	}
	// Try one system call first. Going name by name takes time quadratic in the depth.
	if !strings.Contains(path, "/..") && filepath.IsAbs(path) && hasNoLinks(path) {
		return filepath.Clean(path)
	}
	at, hops, missing := "/", 0, ""
	for path != "" {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(at, name)
		if name == "" || name == "." || name == ".." || Within(missing, next) {
			at = next
			continue
		}
		target, err := os.Readlink(next)
		if errors.Is(err, fs.ErrNotExist) {
			missing = next
		}
		if err != nil || hops == limits.SymlinkHops {
			at = next
			continue
		}
		hops++
		if filepath.IsAbs(target) {
			at = "/"
		}
		path = target + "/" + path
	}
	return at
}

// Within reports whether path is dir or lies below it. Both are clean and absolute.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir == "/")
}

// withinFold is [Within] for a guard: on the usual macOS file system, ".GIT" is ".git".
func withinFold(dir, path string) bool {
	return Within(strings.ToLower(dir), strings.ToLower(path))
}

// Show gives an absolute path as a person would write it: from the workspace,
// or else from the home folder.
func (d Dirs) Show(path string) string {
	switch {
	case path == d.Workspace:
		return "."
	case Within(d.Workspace, path):
		return strings.TrimPrefix(path[len(d.Workspace):], "/")
	case Within(d.Home, path) && d.Home != "/":
		return "~" + path[len(d.Home):]
	}
	return path
}
