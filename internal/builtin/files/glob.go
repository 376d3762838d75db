package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/walk"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

type globInput struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty"`
}

// split moves the plain folders at the start of the pattern into the path, so
// that the gate judges the folder that is really searched.
func (in globInput) split() (path, glob string) {
	pattern := strings.TrimSuffix(in.Pattern, "/")
	if !strings.Contains(pattern, "/") || strings.HasPrefix(pattern, "!") {
		return in.Path, pattern
	}
	base, rest := doublestar.SplitPattern(pattern)
	if in.Path != "" && !filepath.IsAbs(base) && !strings.HasPrefix(pattern, "~/") {
		base = in.Path + "/" + base
	}
	return base, "./" + rest
}

func (f *Files) globAccess(_ context.Context, _ *tools.Call, in globInput) (trust.Access, error) {
	if strings.Trim(in.Pattern, "/") == "" {
		return trust.Access{}, errors.New("pattern is empty: give a glob, such as *.go")
	}
	path, _ := in.split()
	return f.accessToRead(path)
}

func (f *Files) glob(ctx context.Context, call *tools.Call, in globInput) (tools.Result, error) {
	path, glob := in.split()
	filter, err := newNameFilter(glob)
	if err != nil {
		return tools.Result{}, err
	}
	// "**/*" is a question about files; "testdata" and "cmd/*" may be about folders.
	folders := !strings.HasSuffix(in.Pattern, "**/*") && !strings.HasSuffix(in.Pattern, "**") && in.Pattern != "*" && !filter.negated
	wanted := func(e *walk.Entry) bool { return (folders || !e.Type.IsDir()) && filter.matches(e.Path, e.Name) }
	res, err := f.withOpened(call, path, func(t opened) (tools.Result, error) { return f.globIn(ctx, t, wanted) })
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w\nThe pattern starts at path; to search everywhere, give a bare pattern such as *.go and no path", err)
	}
	return res, err
}

func (f *Files) globIn(ctx context.Context, t opened, wanted func(*walk.Entry) bool) (tools.Result, error) {
	if !t.info.IsDir() {
		return tools.Result{}, fmt.Errorf("%s is a file; path must be a folder", t.name)
	}

	var mu sync.Mutex
	var found []string
	s, total := newSearchStats(t.target), 0
	err := f.search(ctx, s, t, wanted, func(e *walk.Entry) {
		name := quotePath(s.shownDir + e.Path)
		if e.Type.IsDir() {
			name += "/"
		}
		mu.Lock()
		defer mu.Unlock()
		if found, total = append(found, name), total+1; len(found) > 4*limits.ListEntries {
			found = firstSorted(found)
		}
	})
	if err != nil {
		return tools.Result{}, t.explain(err)
	}
	if found = firstSorted(found); total == 0 {
		found = append(found, "No files match.")
	} else if total > len(found) {
		found = append(found, fmt.Sprintf("[%d more; narrow the pattern or the path.]", total-len(found)))
	}
	return tools.Result{Content: strings.Join(append(found, s.notes(total == 0)...), "\n")}, nil
}

func firstSorted(names []string) []string {
	slices.Sort(names)
	return names[:min(len(names), limits.ListEntries)]
}
