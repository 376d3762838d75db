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

// replacement removes an installed pack's files to make room for next, which is empty
// when the pack is uninstalled.
type replacement struct {
	Scope
	old  Record
	next *Pack
	// backupDir keeps what the user has changed or added. It is created on first use.
	backupDir string
}

func (r *replacement) clear() error {
	names, err := r.affectedFiles()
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

// affectedFiles lists the files that are removed or overwritten. For a plugin or skill
// that is removed, that is every file in its folder.
func (r *replacement) affectedFiles() ([]string, error) {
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

// clearFile backs up a file that the user has changed, and removes it unless next has it
// too.
func (r *replacement) clearFile(name string) error {
	data, err := r.readFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	next, stays := r.next.files[name]
	if err == nil && digest(data) != r.old.Files[name] && (!stays || !bytes.Equal(data, next.data)) {
		err = r.backUp(name, data)
	}
	if err != nil || stays {
		return err
	}
	return r.remove(name)
}

// clearServers removes the old pack's servers from mcp.json, after a backup if the user
// has changed one.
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
			if err := r.backUp(serversFile, whole); err != nil {
				return err
			}
		}
		if _, err := config.RemoveServer(filepath.Join(r.Dir(), serversFile), name); err != nil {
			return err
		}
	}
	// Remove the file if nothing is left in it, not even a comment, and it is not a link.
	rest, _ := r.readFile(serversFile)
	if _, err := os.Readlink(filepath.Join(r.Dir(), serversFile)); err != nil && strings.Join(strings.Fields(string(rest)), "") == `{"mcpServers":{}}` {
		return r.remove(serversFile)
	}
	return nil
}

func (r *replacement) backUp(name string, data []byte) (err error) {
	if r.backupDir == "" {
		parent := r.Dirs.SetAside()
		if err := os.MkdirAll(parent, 0o700); err != nil {
			return err
		}
		if r.backupDir, err = os.MkdirTemp(parent, r.old.Name+"-"); err != nil {
			return err
		}
	}
	return textfile.WriteAtomic(filepath.Join(r.backupDir, name), data, 0o600)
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

// removeIfEmpty removes an empty folder, but not a link to one, and reports whether it
// did.
func removeIfEmpty(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && os.Remove(dir) == nil
}
