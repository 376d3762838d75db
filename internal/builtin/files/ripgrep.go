package files

import (
	"bytes"
	"context"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/mentask-go/mentask/internal/builtin/files/linematch"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/internal/sys/walk"
)

// recoded matches in a file whose lines are not searched as its bytes stand:
// one in UTF-16, or with a BOM.
const recoded = `[\x00\xFE\xFF]|\xEF\xBB\xBF`

// sieve holds the files that a slow search has put off. Ripgrep only rules some
// of them out, and the built-in search reads the rest. So the result is the same
// with it, without it, and when it fails.
type sieve struct {
	pattern *linematch.Pattern
	program func() string

	mu    sync.Mutex
	files map[string]bool
}

// putsOff reports whether the sieve takes a file.
func (s *sieve) putsOff(e *walk.Entry) bool {
	var st unix.Stat_t
	// A line that is searched in windows can match at their edges.
	if !s.pattern.Slow() || s.program() == "" || e.Lstat(&st) != nil || st.Size >= limits.SearchLineWindow {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[e.Path] = true
	return true
}

// sift drops the files, which are below dir, that cannot match.
func (s *sieve) sift(ctx context.Context, dir string) {
	for left := slices.Sorted(maps.Keys(s.files)); len(left) > 0; {
		cmd := exec.Command(s.program(), "--no-config", "--no-ignore", "--no-unicode", "--text", "--encoding=none", "--dfa-size-limit=32M",
			"--files-without-match", "--null", "--regexp="+s.pattern.Loose()+"|"+recoded, "--")
		for size := 0; len(left) > 0 && size < limits.RipgrepArgBytes; left = left[1:] {
			cmd.Args, size = append(cmd.Args, "./"+left[0]), size+len(left[0])+len("./ ")
		}
		var out bytes.Buffer
		cmd.Dir, cmd.Env, cmd.Stdout = dir, []string{}, &out
		if exit, err := proc.Run(ctx, cmd); err != nil || exit.Code != 0 && exit.Code != 1 {
			return
		}
		for name := range strings.SplitAfterSeq(out.String(), "\x00") {
			if name, whole := strings.CutSuffix(name, "\x00"); whole {
				delete(s.files, strings.TrimPrefix(name, "./"))
			}
		}
	}
}

// findRipgrep passes over the workspace, because the program runs unconfined.
func (f *Files) findRipgrep() string {
	for _, dir := range filepath.SplitList(f.opts.Path) {
		program, workspace := paths.Real("/", filepath.Join(dir, "rg")), f.opts.Dirs.Workspace
		if !filepath.IsAbs(dir) || paths.Within(workspace, paths.Real("/", dir)) || paths.Within(workspace, program) {
			continue
		}
		if _, err := exec.LookPath(program); err == nil {
			return program
		}
	}
	return ""
}
