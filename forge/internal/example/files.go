package example

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/internal/limits"
)

// WriteFiles makes dir hold the example's files and nothing else.
func (e *Example) WriteFiles(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	left, err := os.ReadDir(dir)
	for _, entry := range left {
		err = errors.Join(err, root.RemoveAll(entry.Name()))
	}
	for name, content := range e.Files {
		if strings.HasSuffix(name, "/") {
			err = errors.Join(err, root.MkdirAll(name, 0o755))
			continue
		}
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		// A fork in this process would inherit the open file, and running it would then fail as busy.
		syscall.ForkLock.RLock()
		err = errors.Join(err, root.MkdirAll(filepath.Dir(name), 0o755), root.WriteFile(name, []byte(content), mode))
		syscall.ForkLock.RUnlock()
	}
	return err
}

// CompareFiles says how the folder that the call ran in differs from WantFiles, if it does.
func (e *Example) CompareFiles(folder *os.Root) error {
	for _, name := range slices.Sorted(maps.Keys(e.WantFiles)) {
		if err := compareFile(folder, name, e.WantFiles[name]); err != nil {
			return err
		}
	}
	return nil
}

func compareFile(folder *os.Root, name string, want *string) error {
	if want == nil {
		if _, err := folder.Lstat(name); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return nil
		}
		return fault.New(fault.Run, "%s is still there, want it gone", name)
	}
	switch info, err := folder.Stat(name); {
	case errors.Is(err, fs.ErrNotExist):
		return fault.New(fault.Run, "there is no file %s, want it to hold %s", name, textExcerpt(*want))
	case err != nil:
		return err
	case info.IsDir() && strings.HasSuffix(name, "/"):
		return nil
	case !info.Mode().IsRegular() || info.Size() > limits.PluginExamples:
		return fault.New(fault.Run, "%s is no small regular file, want it to hold %s", name, textExcerpt(*want))
	}
	data, err := folder.ReadFile(name)
	got := string(data)
	if err != nil || got == *want {
		return err
	}
	same := 0
	for same < min(len(got), len(*want)) && got[same] == (*want)[same] {
		same++
	}
	start := strings.LastIndexByte(got[:same], '\n') + 1
	return fault.New(fault.Run, "%s differs from line %d on: it holds %s, want %s", name, strings.Count(got[:start], "\n")+1, textExcerpt(got[start:]), textExcerpt((*want)[start:]))
}

func textExcerpt(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return Excerpt(quoted)
}
