package sandbox

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// isGitMarker reports whether path is an empty .git file below the workspace, such
// as uv keeps in its cache. Git takes nothing from it, so it is not protected. If a
// process fills it, the sweep finds it as new.
func isGitMarker(dirs paths.Dirs, path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Name() == ".git" && info.Mode().IsRegular() && info.Size() == 0 && filepath.Dir(path) != dirs.Workspace
}

// harmlessSetting matches the lines that "git init" and "git clone" write to a config file.
var harmlessSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(|\[(core|user|extensions|(remote|branch) "[\w./-]+")\]|` +
		`(repositoryformatversion|filemode|logallrefupdates|ignorecase|precomposeunicode|symlinks|objectformat|refstorage|tagOpt) = [\w-]+|` +
		`bare = false|remote = \w+|(name|email) = [^\\]*|(fetch|merge) = [\w+*:./-]+|url = https?://[^\\\s]+)$`)
})

// isHarmlessRepository reports whether a new .git, as from "cargo new" or "git
// clone", can neither make the user's git run a program nor take over files that
// another repository tracks.
func (s *Sandbox) isHarmlessRepository(path string) bool {
	if filepath.Base(path) != ".git" || !identify(path).is(unix.S_IFDIR) || !identify(path+"/config").is(unix.S_IFREG) || !identify(path+"/HEAD").is(unix.S_IFREG) {
		return false
	}
	config, err := textfile.ReadBytes(path + "/config")
	if err != nil {
		return false
	}
	for line := range strings.Lines(string(config)) {
		if !harmlessSetting().MatchString(strings.TrimSpace(line)) {
			return false
		}
	}
	for _, name := range []string{"commondir", "config.worktree", "modules", "worktrees", "rebase-merge", "sequencer"} {
		if identify(path + "/" + name).exists() {
			return false
		}
	}
	if identify(path + "/hooks").exists() {
		hooks, err := readDir(path + "/hooks")
		if err != nil || slices.ContainsFunc(hooks, func(e os.DirEntry) bool { return !strings.HasSuffix(e.Name(), ".sample") }) {
			return false
		}
	}
	dir := filepath.Dir(path)
	top, _ := findGitIndex(filepath.Dir(dir))
	return top == "" || dir != s.opts.Dirs.Workspace && s.opts.Tracks != nil && !s.opts.Tracks(top, dir)
}
