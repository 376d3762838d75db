package packs

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// write saves a pack's files, and adds its servers to the scope's mcp.json.
func (s Scope) write(p *Pack) error {
	// A plugin's source comes last, so that a running agent finds the files that it embeds.
	names := slices.Sorted(maps.Keys(p.files))
	isSource := func(name string) bool { return strings.HasSuffix(name, ".go") }
	for _, sources := range []bool{false, true} {
		for _, name := range names {
			if isSource(name) != sources {
				continue
			}
			path, f := filepath.Join(s.Dir(), name), p.files[name]
			if err := errors.Join(textfile.WriteAtomic(path, f.data, f.mode), os.Chmod(path, f.mode)); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.servers)) {
		if err := config.AddServerDefinition(filepath.Join(s.Dir(), serversFile), name, p.servers[name]); err != nil {
			return err
		}
	}
	return nil
}

// replacement takes an installed pack's files away to make room for next, which
// is empty when the pack is removed.
type replacement struct {
	Scope
	old  Record
	next *Pack
	// aside is the folder that keeps what the user has changed or added. It is
	// made when there is something to keep.
	aside string
}

func (r *replacement) clear() error {
	names, err := r.displaced()
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := r.clearFile(name); err != nil {
			return err
		}
	}
	return r.clearServers()
}

// displaced lists the files that go or are written over. The folder of a plugin
// or skill that goes is taken whole.
func (r *replacement) displaced() ([]string, error) {
	names, staying := allKeys(r.old.Files, r.next.files), itemPaths(r.next.files)
	for _, item := range itemPaths(r.old.Files) {
		dir, err := r.path(item)
		if err != nil {
			return nil, err
		}
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || slices.Contains(staying, item) {
			continue
		}
		err = fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
			if err == nil && d.Type().IsRegular() {
				names = append(names, item+"/"+name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

func (r *replacement) clearFile(name string) error {
	data, err := r.readFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	next, stays := r.next.files[name]
	if err == nil && digest(data) != r.old.Files[name] && (!stays || !bytes.Equal(data, next.data)) {
		err = r.setAside(name, data)
	}
	if err != nil || stays {
		return err
	}
	return r.remove(name)
}

func (r *replacement) clearServers() error {
	if len(r.old.Servers) == 0 {
		return nil
	}
	now, err := r.servers()
	if err != nil {
		return err
	}
	whole, _ := r.readFile(serversFile) // servers has just read it
	for name, installed := range r.old.Servers {
		if definition, found := now[name]; found && digest([]byte(definition)) != installed {
			if err := r.setAside(serversFile, whole); err != nil {
				return err
			}
		}
		if _, err := config.RemoveServer(filepath.Join(r.Dir(), serversFile), name); err != nil {
			return err
		}
	}
	// A file with a comment or any other key stays, and so does a link to one.
	rest, _ := r.readFile(serversFile)
	if _, err := os.Readlink(filepath.Join(r.Dir(), serversFile)); err != nil && strings.Join(strings.Fields(string(rest)), "") == `{"mcpServers":{}}` {
		return r.remove(serversFile)
	}
	return nil
}

func (r *replacement) setAside(name string, data []byte) (err error) {
	if r.aside == "" {
		parent := r.Dirs.SetAside()
		if err := os.MkdirAll(parent, 0o700); err != nil {
			return err
		}
		if r.aside, err = os.MkdirTemp(parent, r.old.Name+"-"); err != nil {
			return err
		}
	}
	return textfile.WriteAtomic(filepath.Join(r.aside, name), data, 0o600)
}

// remove deletes a file, and the folders of the scope that this leaves empty.
func (s Scope) remove(name string) error {
	path := filepath.Join(s.Dir(), name)
	err := os.Remove(path)
	for err == nil && path != s.Dir() && removeIfEmpty(filepath.Dir(path)) {
		path = filepath.Dir(path)
	}
	return err
}

// removeIfEmpty leaves a link to a folder alone.
func removeIfEmpty(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && os.Remove(dir) == nil
}
