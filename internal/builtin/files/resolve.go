package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// absolute leaves ".." in place: what it means depends on the links before it.
func (f *Files) absolute(path string) string {
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return f.opts.Dirs.Home + path[1:]
	case filepath.IsAbs(path):
		return path
	}
	return f.opts.Dirs.Workspace + "/" + cmp.Or(path, ".")
}

// accessToRead returns a read of path with its links resolved and, if that differs,
// of path as it was given, since a rule may name either.
func (f *Files) accessToRead(path string) (trust.Access, error) {
	if strings.ContainsRune(path, 0) {
		return trust.Access{}, errors.New("the path holds a NUL character")
	}
	named := f.absolute(path)
	if tooDeep(named) || tooDeep(paths.Real("/", named)) {
		return trust.Access{}, fmt.Errorf("the path is too deep: the limits are %d folders and %d bytes", limits.PathDepth, limits.PathBytes)
	}
	if _, err := os.Lstat(named); errors.Is(err, fs.ErrNotExist) {
		named = matchSpelling(named)
	}
	access := trust.Access{Reads: []string{paths.Real("/", named)}}
	if filepath.Clean(named) != access.Reads[0] {
		access.Reads = append(access.Reads, named)
	}
	return access, nil
}

func tooDeep(path string) bool {
	return len(path) > limits.PathBytes || strings.Count(path, "/") > limits.PathDepth
}

// matchSpelling replaces each missing name in path with the existing name that looks
// the same, if there is exactly one.
func matchSpelling(path string) string {
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || dir == "" {
		return path
	}
	dir = strings.TrimRight(matchSpelling(dir), "/") + "/"
	if _, err := os.Lstat(dir + name); err != nil {
		if lookAlikes := namesLike(dir, name, normalizeName); len(lookAlikes) == 1 {
			name = lookAlikes[0]
		}
	}
	return dir + name
}

// namesLike lists the names in dir that fold to the same text as name.
func namesLike(dir, name string, fold func(string) string) (names []string) {
	d, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer d.Close()
	all, _ := d.Readdirnames(-1) // some candidates are better than none
	want := fold(name)
	for _, candidate := range all {
		if fold(candidate) == want {
			names = append(names, candidate)
		}
	}
	return names
}

// normalizeName removes the invisible differences between names: Unicode forms,
// kinds of space, curly quotes and format characters.
func normalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r < 0x80:
			return r
		case unicode.Is(unicode.Zs, r):
			return ' '
		case r == '‘' || r == '’':
			return '\''
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, norm.NFC.String(name))
}

// target is a path that the gate has allowed. It is opened through an [os.Root], so
// that no link leads elsewhere.
type target struct {
	root *os.Root
	rel  string // within root
	abs  string
	// name is the path as results show it. note goes before the result.
	name, note string
}

// allowedTarget returns the path that the gate allowed for a call. Asked is the path
// that the model gave.
func (f *Files) allowedTarget(call *tools.Call, asked string) (*target, error) {
	stated := slices.Concat(call.Access.Writes, call.Access.Reads)
	if len(stated) == 0 {
		return nil, errors.New("a file tool runs only through the registry")
	}
	t, err := f.target(stated[0])
	if err == nil && t.abs != paths.Real("/", f.absolute(asked)) {
		t.note = fmt.Sprintf("[The real name is %+q.]\n", t.name)
	}
	return t, err
}

// opened is a target that is open for reading.
type opened struct {
	*target
	file *os.File
	info fs.FileInfo
}

// withOpened runs a reading tool on the path that the gate judged, and puts the
// target's note before its result.
func (f *Files) withOpened(call *tools.Call, asked string, use func(opened) (tools.Result, error)) (tools.Result, error) {
	t, err := f.allowedTarget(call, asked)
	if err != nil {
		return tools.Result{}, err
	}
	defer t.close()
	file, info, err := t.open()
	if err != nil {
		return tools.Result{}, err
	}
	defer file.Close()
	res, err := use(opened{t, file, info})
	res.Content = t.note + res.Content
	return res, err
}

func (f *Files) target(abs string) (*target, error) {
	t := &target{abs: abs, name: f.opts.Dirs.Show(abs)}
	if paths.Real("/", abs) != abs {
		return nil, t.linkError()
	}
	base := f.opts.Dirs.Workspace
	if !paths.Within(base, abs) {
		for base = abs; base != "/"; base = filepath.Dir(base) {
			if info, err := os.Lstat(base); err == nil && info.IsDir() {
				break
			}
		}
	}
	var err error
	if t.root, err = os.OpenRoot(base); err != nil {
		return nil, t.explain(err)
	}
	t.rel = cmp.Or(strings.TrimPrefix(abs[len(base):], "/"), ".")
	return t, nil
}

func (t *target) close() { t.root.Close() }

// open opens a regular file or a folder. It never waits on a pipe.
func (t *target) open() (*os.File, fs.FileInfo, error) {
	info, err := t.root.Lstat(t.rel)
	if err != nil {
		return nil, nil, t.explain(err)
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		return nil, nil, t.linkError()
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return nil, nil, fmt.Errorf("%s is a device, pipe or socket, not a regular file", t.name)
	}
	file, err := t.root.OpenFile(t.rel, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, t.explain(err)
	}
	now, err := file.Stat()
	if err != nil || !os.SameFile(info, now) {
		file.Close()
		return nil, nil, fmt.Errorf("%s was replaced while it was being opened; try again", t.name)
	}
	return file, now, nil
}

// missingError is [fs.ErrNotExist] with suggestions.
type missingError struct {
	text string
	// ambiguous is set when several names look just like the missing one.
	ambiguous bool
}

func (e *missingError) Error() string { return e.text }
func (e *missingError) Unwrap() error { return fs.ErrNotExist }

func (t *target) linkError() error {
	return fmt.Errorf("%s is a loop of symlinks, or became a symlink after it was checked; nothing was done", t.name)
}

func (t *target) explain(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return t.missing()
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno // the wrappers repeat the path, in the root's terms
	}
	return fmt.Errorf("%s: %w", t.name, err)
}

func (t *target) missing() error {
	dir, name := filepath.Split(t.abs)
	for dir != "/" {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		dir, name = filepath.Split(strings.TrimSuffix(dir, "/"))
	}
	if lookAlikes := namesLike(dir, name, normalizeName); len(lookAlikes) > 1 {
		return &missingError{fmt.Sprintf("%s does not exist, and several names look like %q: %+q. Give one exactly.", t.name, name, lookAlikes), true}
	}
	stem := func(s string) string {
		return strings.ToLower(cmp.Or(strings.TrimSuffix(s, filepath.Ext(s)), s))
	}
	if near := namesLike(dir, name, stem); len(near) > 0 {
		return &missingError{text: fmt.Sprintf("%s does not exist; in place of %q its folder has %q", t.name, name, near[:min(len(near), 5)])}
	}
	return &missingError{text: t.name + " does not exist; list_dir shows what does"}
}
