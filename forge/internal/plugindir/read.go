package plugindir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mentask-go/mentask/forge/internal/embedded"
	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Current returns the files saved under name, in either layout. The error is
// [fs.ErrNotExist] if there are none.
func (d *Dir) Current(name string) (plugin.Text, error) {
	for _, singleFile := range []bool{false, true} {
		if textfile.StampOf(d.Path(name, singleFile)).Exists() {
			return d.Read(name, singleFile)
		}
	}
	return plugin.Text{}, fs.ErrNotExist
}

// Read returns the files of a plugin as they are now.
func (d *Dir) Read(name string, singleFile bool) (plugin.Text, error) {
	path := d.Path(name, singleFile)
	// Errors quote the source, so a link must not make them quote a secret.
	for _, file := range []string{path, d.examplesPath(name)} {
		if target := paths.Real("/", file); target != file && d.opts.Dirs.Secrets().Match(target) {
			return plugin.Text{}, fault.New(fault.Check, "%s is a link to a secret file", filepath.Base(file))
		}
	}
	return ReadFiles(path, d.opts.Secret)
}

// Embedded returns the files in a plugin's folder that source would embed.
func (d *Dir) Embedded(name string, source []byte) (map[string][]byte, error) {
	return readEmbedded(d.Folder(name), source, d.opts.Secret)
}

// ReadFiles reads a source file. For a tool.go it also reads the examples beside it
// and the files that it embeds. If secret is not nil, it refuses to embed a secret
// file.
func ReadFiles(path string, secret func(path string) bool) (t plugin.Text, err error) {
	// A save swaps the whole folder, so one in mid-read would mix two versions.
	for range limits.PluginSaveTries {
		before := textfile.StampOf(filepath.Dir(path)).Inode
		if t, err = readFiles(path, secret); before == textfile.StampOf(filepath.Dir(path)).Inode {
			break
		}
	}
	return t, err
}

func readFiles(path string, secret func(string) bool) (t plugin.Text, err error) {
	t.File = filepath.Base(path)
	if t.Source, err = textfile.ReadBytes(path); err != nil {
		return t, readError(path, err)
	}
	if t.File != plugin.SourceFile {
		return t, nil
	}
	folder := filepath.Dir(path)
	path = filepath.Join(folder, example.File)
	if t.Examples, err = textfile.ReadBytes(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return t, readError(path, err)
	}
	t.Files, err = readEmbedded(folder, t.Source, secret)
	return t, err
}

func readEmbedded(folder string, source []byte, secret func(string) bool) (map[string][]byte, error) {
	code, _ := textfile.Decode(source) // the check reports text that does not decode
	patterns, files := embedded.Patterns(code), map[string][]byte{}
	if len(patterns) == 0 || !textfile.StampOf(folder).Exists() {
		return files, nil
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, readError(folder, err)
	}
	defer root.Close()
	names, err := embedded.Find(root.FS(), patterns)
	if err != nil {
		return nil, fault.New(fault.Check, "%v", err).About(fault.Files)
	}
	size := 0
	for _, name := range names {
		path := paths.Real("/", filepath.Join(folder, name))
		if secret != nil && secret(path) {
			return nil, fault.New(fault.Check, "cannot embed %s, which is a secret file; pass a secret with //mentask:allow env=NAME", name)
		}
		if files[name], err = textfile.ReadBytes(path); err != nil {
			return nil, readError(path, err)
		}
		if size += len(files[name]); size > limits.PluginFileBytes {
			break // enough for the check to refuse it
		}
	}
	return files, nil
}

func readError(path string, err error) error {
	if textfile.StampOf(path).Length > limits.TextFileBytes {
		return fault.New(fault.Limit, "%v, and far past the source size limit", err)
	}
	return fault.New(fault.Parse, "%v", err)
}

// treeStamp returns a stamp that changes when anything in a folder does.
func treeStamp(folder string) (sum textfile.Stamp) {
	seen := 0
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, _ error) error { // what cannot be listed cannot be embedded
		s := textfile.StampOf(filepath.Join(folder, name))
		sum = textfile.Stamp{Inode: sum.Inode + s.Inode, Length: sum.Length + s.Length, Changed: max(sum.Changed, s.Changed)}
		if seen++; seen > 2*limits.PluginFiles {
			sum.Changed = invalidTime
			return fs.SkipAll
		}
		return nil
	})
	return sum
}
