// Package packs installs other people's plugins, skills, commands, agents and MCP
// servers. A pack is read into memory, tried in a scratch workspace, and then
// copied to where the ordinary loaders look, with a record of what came from it.
package packs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/limits"
)

const serversFile = "mcp.json"

// itemFolders are the folders of a pack whose files are installed.
var itemFolders = []string{"plugins", "skills", "commands", "agents"}

// Pack is a pack in memory, so that what is installed is what was checked.
type Pack struct {
	Name, Description string
	// Commit is empty unless the pack came through git.
	Source, Commit string
	// Settings are the values that the user chose, and Defaults those of pack.toml.
	Settings, Defaults map[string]string
	// LeftOut names the files and folders that are not installed.
	LeftOut []string

	files map[string]file
	// servers holds each MCP server's definition, by its name.
	servers map[string]string
}

type file struct {
	data []byte
	mode fs.FileMode
}

// readPack reads the pack in one folder of a tree.
func readPack(ctx context.Context, from tree, dir string, settings map[string]string) (*Pack, error) {
	entries, err := from.list(ctx, dir)
	if err != nil {
		return nil, err
	}
	inPack := func(e entry) string { return strings.TrimPrefix(e.path, dir+"/") }
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return strings.EqualFold(inPack(e), name) })
	}
	switch {
	case len(entries) > limits.PackFiles:
		return nil, fmt.Errorf("it has over %d files", limits.PackFiles)
	case !has(manifestFile) && has(catalogueFile):
		return nil, errorWithMembers(ctx, from, "it is a catalogue of packs")
	case !has(manifestFile):
		return nil, fmt.Errorf(`it has no %s; a pack needs one, with name = "…" and description = "…"`, manifestFile)
	}
	if err := checkEntries(entries); err != nil {
		return nil, err
	}
	contents, err := from.read(ctx, entries)
	if err != nil {
		return nil, err
	}
	p := &Pack{files: map[string]file{}}
	for i, e := range entries {
		if err := p.add(inPack(e), e.mode, contents[i]); err != nil {
			return nil, err
		}
	}
	if len(p.files)+len(p.servers) == 0 {
		return nil, fmt.Errorf("it has nothing to install; a pack holds %s/ or %s", strings.Join(itemFolders, "/, "), serversFile)
	}
	return p, p.applySettings(settings)
}

// checkEntries checks the names, kinds and sizes of files, before any is read.
func checkEntries(entries []entry) error {
	var total int64
	spellings := map[string]string{}
	for _, e := range entries {
		total += e.size
		switch {
		case !isPlainPath(e.path):
			return fmt.Errorf("the path %q leaves the pack, or holds a control character or a backslash", e.path)
		case e.mode&fs.ModeSymlink != 0:
			return fmt.Errorf("%s is a link; a pack holds only ordinary files", e.path)
		case e.mode.IsDir() || strings.EqualFold(path.Base(e.path), ".gitmodules"):
			return fmt.Errorf("%s brings in a git submodule; a pack holds its files itself", e.path)
		case !e.mode.IsRegular():
			return fmt.Errorf("%s is not an ordinary file", e.path)
		case slices.Contains(strings.Split(strings.ToLower(e.path), "/"), ".git"):
			return fmt.Errorf("%s belongs to a nested git repository, whose settings can run programs", e.path)
		case e.size > limits.PackFileBytes:
			return fmt.Errorf("%s is too large: the limit for a file is %d MB", e.path, limits.PackFileBytes>>20)
		case total > limits.PackBytes:
			return fmt.Errorf("it is too large: the limit for a pack is %d MB", limits.PackBytes>>20)
		}
		for name := e.path; name != "."; name = path.Dir(name) {
			if other, seen := spellings[strings.ToLower(name)]; seen && other != name {
				return fmt.Errorf("the names %s and %s clash where letter case does not count", other, name)
			}
			spellings[strings.ToLower(name)] = name
		}
	}
	return nil
}

func isPlainPath(name string) bool {
	return fs.ValidPath(name) && !strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) })
}

// add adds one file to p, by its path in the pack.
func (p *Pack) add(name string, mode fs.FileMode, data []byte) (err error) {
	top, rest, _ := strings.Cut(name, "/")
	lower := strings.ToLower(top)
	if strings.EqualFold(path.Base(name), ".gitattributes") {
		if m := regexp.MustCompile(`(?m)^[^#\n]*\s(filter=\S+)`).FindSubmatch(data); m != nil {
			return fmt.Errorf("%s sets %s, which makes git run a program", name, m[1])
		}
	}
	switch {
	case path.Base(name) == ".DS_Store":
	case slices.Contains(itemFolders, lower) && rest != "":
		f := file{data, 0o644}
		if mode&0o100 != 0 {
			f.mode = 0o755
		}
		p.files[lower+"/"+rest] = f
	case lower == manifestFile && rest == "":
		return p.readManifest(data)
	case lower == serversFile && rest == "":
		p.servers, err = config.ServerDefinitions(name, data)
		for _, server := range slices.Sorted(maps.Keys(p.servers)) {
			if invalid := config.CheckServerDefinition(p.servers[server]); invalid != nil {
				err = errors.Join(err, fmt.Errorf("%s: the server %s: %w", name, server, invalid))
			}
		}
	case !slices.Contains(p.LeftOut, top):
		p.LeftOut = append(p.LeftOut, top)
	}
	return err
}

// itemPath gives the path of the item that a file belongs to: the folder of a
// plugin or a skill, and otherwise the file itself.
func itemPath(name string) string {
	if parts := strings.SplitN(name, "/", 3); len(parts) == 3 && (parts[0] == "plugins" || parts[0] == "skills") {
		return parts[0] + "/" + parts[1]
	}
	return name
}

// itemPaths lists the [itemPath] of all files, each once and in order.
func itemPaths[T any](files map[string]T) (all []string) {
	for name := range files {
		all = append(all, itemPath(name))
	}
	slices.Sort(all)
	return slices.Compact(all)
}
