package packs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

const catalogueFile = "packs.json"

// Listing is one pack of a catalogue, which is a JSON array of these.
type Listing struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Path is the pack's folder, relative to the catalogue's.
	Path  string `json:"path"`
	Items []Item `json:"items"`
}

// Index checks every pack under dir as [Try] does, and writes the catalogue
// there. If any pack is bad, it names all that are and writes nothing.
func Index(ctx context.Context, dir string) (all []Listing, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var errs []error
	err = fs.WalkDir(root.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && (d.Name() == ".git" || d.Name() == "node_modules"):
			return fs.SkipDir
		case !strings.EqualFold(d.Name(), manifestFile):
			return nil
		}
		l, packErr := checkedListing(ctx, folder{root.FS()}, path.Dir(name))
		if i := slices.IndexFunc(all, func(other Listing) bool { return strings.EqualFold(other.Name, l.Name) }); packErr == nil && i >= 0 {
			packErr = fmt.Errorf("its name %s clashes with that of the pack in %s", l.Name, all[i].Path)
		}
		if packErr != nil {
			errs = append(errs, fmt.Errorf("%s: %w", path.Dir(name), packErr))
		} else {
			all = append(all, l)
		}
		return ctx.Err()
	})
	if err = errors.Join(append(errs, err)...); err != nil {
		return nil, fmt.Errorf("%s was not written:\n%w", catalogueFile, err)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("there is no %s under %s", manifestFile, dir)
	}
	if _, err := root.Readlink(catalogueFile); err == nil {
		return nil, fmt.Errorf("%s is a link, and was not written", catalogueFile)
	}
	return all, writeJSON(filepath.Join(dir, catalogueFile), all)
}

// checkedListing checks the pack in dir, and returns its entry for the catalogue.
func checkedListing(ctx context.Context, from tree, dir string) (Listing, error) {
	p, err := readPack(ctx, from, dir, nil)
	if err != nil {
		return Listing{}, err
	}
	t, err := Try(ctx, p)
	if err != nil {
		return Listing{}, err
	}
	defer t.Close()
	return Listing{p.Name, p.Description, dir, t.Items}, nil
}

func readCatalogue(ctx context.Context, from tree) (all []Listing, err error) {
	entries, err := from.list(ctx, catalogueFile)
	if err != nil || len(entries) != 1 {
		return nil, fmt.Errorf(`it has no %s; "mentask packs index DIR" writes one`, catalogueFile)
	}
	if err := checkEntries(entries); err != nil {
		return nil, err
	}
	contents, err := from.read(ctx, entries)
	if err == nil {
		err = textfile.DecodeJSON(catalogueFile, contents[0], &all)
	}
	return all, err
}

// findMember returns the folder of one pack of a tree's catalogue.
func findMember(ctx context.Context, from tree, name string) (string, error) {
	all, err := readCatalogue(ctx, from)
	switch i := slices.IndexFunc(all, func(l Listing) bool { return l.Name == name }); {
	case err != nil:
		return "", err
	case i < 0:
		return "", errorWithMembers(ctx, from, "it has no pack called "+name)
	case !isPlainPath(all[i].Path):
		return "", fmt.Errorf("%s gives %s the path %q, which leaves its folder", catalogueFile, name, all[i].Path)
	default:
		return all[i].Path, nil
	}
}

// errorWithMembers returns an error that states problem and lists the packs of a tree's
// catalogue.
func errorWithMembers(ctx context.Context, from tree, problem string) error {
	all, err := readCatalogue(ctx, from)
	if err != nil {
		return err
	}
	var lines strings.Builder
	for _, l := range all {
		fmt.Fprintf(&lines, "\n  #%s  %s", oneLine(l.Name), oneLine(l.Description))
	}
	return fmt.Errorf("%s; put one of these after the source:%s", problem, &lines)
}

func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return textfile.WriteAtomic(path, append(data, '\n'), 0o644)
}
