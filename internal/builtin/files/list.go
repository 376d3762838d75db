package files

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

type listInput struct {
	Path string `json:"path,omitempty"`
}

func (f *Files) listAccess(_ context.Context, _ *tools.Call, in listInput) (trust.Access, error) {
	return f.accessToRead(in.Path)
}

func (f *Files) list(_ context.Context, call *tools.Call, in listInput) (tools.Result, error) {
	return f.withOpened(call, in.Path, listFolder)
}

func listFolder(t opened) (tools.Result, error) {
	if !t.info.IsDir() {
		return tools.Result{}, fmt.Errorf("%s is a file; use read_file", t.name)
	}
	names, err := t.file.Readdirnames(-1)
	if err != nil {
		return tools.Result{}, t.explain(err)
	}
	if len(names) == 0 {
		return tools.Result{Content: "[The folder is empty.]"}, nil
	}
	slices.Sort(names)
	var lines []string
	for _, name := range names[:min(len(names), limits.ListEntries)] {
		lines = append(lines, quotePath(name)+t.describe(filepath.Join(t.rel, name)))
	}
	if more := len(names) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("[%d more; glob_find can pick among them.]", more))
	}
	return tools.Result{Content: strings.Join(lines, "\n")}, nil
}

func (t *target) describe(rel string) string {
	info, err := t.root.Lstat(rel)
	switch {
	case err != nil:
		return ""
	case info.IsDir():
		return "/"
	case info.Mode()&fs.ModeSymlink != 0:
		link, _ := t.root.Readlink(rel) // a link that just vanished leads nowhere
		return " -> " + quotePath(link)
	}
	return " (" + sizeText(info.Size()) + ")"
}
