package packs

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

const recordFormat = 1

// Record says what an installed pack has put where. It is saved as packs/NAME.json,
// beside the folders of the items. All digests are SHA-256, in hex.
type Record struct {
	Format      int               `json:"format"`
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Source      string            `json:"source"`
	Commit      string            `json:"commit"`
	Settings    map[string]string `json:"settings,omitempty"`
	// Files and Servers hold the digest of what was installed, by path and by name.
	Files   map[string]string `json:"files,omitempty"`
	Servers map[string]string `json:"servers,omitempty"`
	Items   []RecordedItem    `json:"items"`
}

// RecordedItem is an installed item. Digest is that of its approval, if it needs one.
type RecordedItem struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Digest string `json:"digest,omitempty"`
}

// among reports whether items has some version of i.
func (i RecordedItem) among(items []RecordedItem) bool {
	return slices.ContainsFunc(items, func(other RecordedItem) bool { return other.Kind == i.Kind && other.Name == i.Name })
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (t *Trial) record() Record {
	r := Record{
		Format: recordFormat, Name: t.Name, Description: t.Description, Source: t.Source, Commit: t.Commit, Settings: t.Settings,
		Files: map[string]string{}, Servers: map[string]string{},
	}
	for name, f := range t.files {
		r.Files[name] = digest(f.data)
	}
	for name, definition := range t.servers {
		r.Servers[name] = digest([]byte(definition))
	}
	for _, item := range t.Items {
		recorded := RecordedItem{Kind: item.Kind, Name: item.Name}
		if item.content != "" {
			recorded.Digest = digest([]byte(item.content))
		}
		r.Items = append(r.Items, recorded)
	}
	return r
}

// Installed reports whether old stands for this very pack, with none of its files missing.
func (s Scope) Installed(old Record, t *Trial) bool {
	now := t.record()
	servers, _ := s.servers() // those of a broken file count as missing
	return old.Source == now.Source && old.Commit == now.Commit && maps.Equal(old.Files, now.Files) && maps.Equal(old.Servers, now.Servers) &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(old.Files)), func(name string) bool { return !exists(filepath.Join(s.Dir(), name)) }) &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(old.Servers)), func(name string) bool { return servers[name] == "" })
}

// Scope is where packs are installed: in the workspace, or for all of the user's.
type Scope struct {
	Dirs   paths.Dirs
	Global bool
}

func (s Scope) String() string {
	if s.Global {
		return "global"
	}
	return "workspace"
}

// Dir holds the folders of the items.
func (s Scope) Dir() string {
	if s.Global {
		return s.Dirs.Config
	}
	return s.Dirs.Project()
}

// path finds a file of the scope. A workspace may be a stranger's, so there no
// link is followed.
func (s Scope) path(name string) (string, error) {
	path := filepath.Join(s.Dir(), name)
	if !s.Global && paths.Real("/", path) != path {
		return "", fmt.Errorf("%s is or lies behind a link, which packs do not follow in a workspace", s.Dirs.Show(path))
	}
	return path, nil
}

func recordName(pack string) string { return "packs/" + pack + ".json" }

// Find returns the record of an installed pack, or an error that is [fs.ErrNotExist].
func (s Scope) Find(name string) (r Record, err error) {
	if !isPackName(name) {
		return r, fs.ErrNotExist
	}
	data, err := s.readFile(recordName(name))
	if err != nil {
		return r, err
	}
	shown := s.Dirs.Show(filepath.Join(s.Dir(), recordName(name)))
	if err := textfile.DecodeJSON(shown, data, &r); err != nil {
		return r, err
	}
	if r.Format != recordFormat {
		return r, fmt.Errorf("%s has format %d, and this mentask reads format %d", shown, r.Format, recordFormat)
	}
	for file := range r.Files {
		if top, rest, _ := strings.Cut(file, "/"); !isPlainPath(file) || !slices.Contains(itemFolders, top) || rest == "" {
			return r, fmt.Errorf("%s names %q, which no pack can have installed", shown, file)
		}
	}
	r.Name = name
	return r, nil
}

// List returns the records that can be read, by name, and the faults of the others.
func (s Scope) List() (all []Record, err error) {
	files, _ := os.ReadDir(filepath.Join(s.Dir(), "packs")) // it is missing until a pack is added
	for _, f := range files {
		name, isJSON := strings.CutSuffix(f.Name(), ".json")
		if r, fault := s.Find(name); isJSON && fault == nil {
			all = append(all, r)
		} else if !errors.Is(fault, fs.ErrNotExist) {
			err = errors.Join(err, fault)
		}
	}
	return all, err
}

// servers returns the definitions in the scope's mcp.json.
func (s Scope) servers() (map[string]string, error) {
	data, err := s.readFile(serversFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return config.ServerDefinitions(s.Dirs.Show(filepath.Join(s.Dir(), serversFile)), data)
}
