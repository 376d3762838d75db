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

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

const recordFormat = 1

// Record lists what an installed pack has added. It is saved as packs/NAME.json, beside
// the folders of the items. All digests are SHA-256, in hex.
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

// Installed reports whether old records exactly the pack t, with none of its files or
// servers missing.
func (s Scope) Installed(old Record, t *Trial) bool {
	now := t.record()
	servers, _ := s.servers() // those of a broken file count as missing
	return old.Source == now.Source && old.Commit == now.Commit && maps.Equal(old.Files, now.Files) && maps.Equal(old.Servers, now.Servers) &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(old.Files)), func(name string) bool { return !exists(filepath.Join(s.Dir(), name)) }) &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(old.Servers)), func(name string) bool { return servers[name] == "" })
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

// List returns the records that can be read, sorted by name, and the errors of the
// others.
func (s Scope) List() (all []Record, err error) {
	files, _ := os.ReadDir(filepath.Join(s.Dir(), "packs")) // it is missing until a pack is added
	for _, f := range files {
		name, isJSON := strings.CutSuffix(f.Name(), ".json")
		if r, findErr := s.Find(name); isJSON && findErr == nil {
			all = append(all, r)
		} else if !errors.Is(findErr, fs.ErrNotExist) {
			err = errors.Join(err, findErr)
		}
	}
	return all, err
}
