package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Setup holds the settings that decide whether a repository's git commands can run in the sandbox.
type Setup struct {
	// Hooks is set if git may run a hook.
	Hooks bool
	// Signs is set if commits or tags need the user's key.
	Signs bool
	// SSH is set if a remote is reached by something other than HTTP or a path.
	SSH bool
}

// ReadSetup reads the user's settings and those of the repository at root. It runs
// nothing that they name.
func ReadSetup(ctx context.Context, dirs paths.Dirs, root string) (s Setup) {
	out := query(ctx, dirs, root, "config", "-z", "--get-regexp", `^(core\.hookspath|hook\..*\.command|commit\.gpgsign|remote\..*\.url)$`)
	for entry := range strings.SplitSeq(out, "\x00") {
		switch name, value, _ := strings.Cut(entry, "\n"); {
		case name == "core.hookspath", strings.HasPrefix(name, "hook."):
			s.Hooks = s.Hooks || value != os.DevNull
		case name == "commit.gpgsign":
			s.Signs = !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(value))
		case strings.Contains(value, ":") && !strings.HasPrefix(value, "http") && !strings.HasPrefix(value, "file:"):
			s.SSH = true
		}
	}
	_, common := Dirs(root)
	hooks, _ := os.ReadDir(filepath.Join(common, "hooks")) // there may be none
	s.Hooks = s.Hooks || slices.ContainsFunc(hooks, func(e os.DirEntry) bool { return !strings.HasSuffix(e.Name(), ".sample") })
	return s
}

// UserExcludes returns the content of the ignore file that the settings name for
// the repository at root, if there is one.
func UserExcludes(ctx context.Context, dirs paths.Dirs, root string) []byte {
	path := paths.Real(root, configuredPath(ctx, dirs, root, "core.excludesFile", "ignore"))
	if dirs.Secrets().Match(path) {
		return nil
	}
	data, _ := textfile.ReadBytes(path) // most users have none
	return data
}

// UserAttributes returns the content of the user's own attributes file, if there is one.
func UserAttributes(ctx context.Context, dirs paths.Dirs) []byte {
	data, _ := os.ReadFile(configuredPath(ctx, dirs, "/", "core.attributesFile", "attributes")) // most users have none
	return data
}

// configuredPath returns the path that a setting has in dir. Its default is the file
// called name in git's XDG folder.
func configuredPath(ctx context.Context, dirs paths.Dirs, dir, setting, name string) string {
	standard := filepath.Join(filepath.Dir(dirs.Config), "git", name)
	return query(ctx, dirs, dir, "config", "--path", "--default", standard, "--get", setting)
}
