// Package shelf keeps a folder of plugins: it lists them quickly, saves them
// atomically, and remembers every version and which are switched off.
package shelf

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/mentask-go/mentask/forge/internal/check"
	"github.com/mentask-go/mentask/forge/internal/embedded"
	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/forge/internal/plugin"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// Options configure a [Shelf].
type Options struct {
	Dirs paths.Dirs
	// Dir holds the plugins, and need not exist.
	Dir string
	// Inspect checks a plugin. Its answers are cached for as long as the files,
	// this binary and Terms stay the same.
	Inspect func(plugin.Text) (*plugin.Version, error)
	Terms   string
	// Secret reports whether a path is one that no plugin may embed.
	Secret func(path string) bool
}

// Shelf is one folder of plugins. It is not safe for concurrent use.
type Shelf struct {
	opts Options
	// state lies outside the workspace, so that no tool call can switch a guard
	// off or plant a version to roll back to.
	state, indexFile string

	entries  []*Entry
	disabled []string
	// folders are the stamps of Dir and DisabledDir at the last scan, and indexed
	// that of Dir in the index file.
	folders [2]textfile.Stamp
	indexed textfile.Stamp
	scanned bool
}

// Entry is a plugin as last seen on disk. It is replaced, never changed.
type Entry struct {
	Name string
	// Lone is set for NAME.go, as against NAME/tool.go.
	Lone bool
	// Stamps are those of the source and the examples, and if Embeds is set,
	// that of all in the plugin's folder.
	Stamps [3]textfile.Stamp
	Embeds bool
	Digest string
	// Spec is nil for a broken plugin, which has a Stage and a Problem.
	Spec    *check.Spec
	Stage   fault.Stage
	Problem string
}

// New returns a shelf, which reads nothing before [Shelf.Scan].
func New(opts Options) *Shelf {
	state := opts.Dirs.PluginState(opts.Dir)
	return &Shelf{opts: opts, state: state, indexFile: filepath.Join(opts.Dirs.Cache, "forge", "index", filepath.Base(state))}
}

// Dir is the folder of the plugins.
func (s *Shelf) Dir() string { return s.opts.Dir }

// Path is the source file of a plugin.
func (s *Shelf) Path(name string, lone bool) string {
	if lone {
		return s.opts.Dir + "/" + name + ".go"
	}
	return s.opts.Dir + "/" + name + "/" + plugin.SourceFile
}

// Folder is the folder of a plugin, which a lone one does not have.
func (s *Shelf) Folder(name string) string { return s.opts.Dir + "/" + name }

// ExamplesPath is the file of a plugin's examples.
func (s *Shelf) ExamplesPath(name string) string { return s.opts.Dir + "/" + name + "/" + example.File }

// Scan lists the plugins by name, and checks only those that changed. The first
// scan of a large shelf whose folder is unchanged answers from the index alone,
// and leaves the shelf [Shelf.Stale].
func (s *Shelf) Scan() []*Entry {
	s.folders = s.folderStamps()
	s.disabled = names(s.DisabledDir())
	if !s.scanned && s.folders[0].Exists() {
		saved := s.readIndex()
		s.entries, s.indexed, s.scanned = saved.Entries, saved.Folder, true
		if len(s.entries) > limits.PluginsSeenAtStart && s.indexed == textfile.StampOf(s.opts.Dir) {
			s.folders[0].Changed = unsettled
			return s.entries
		}
	}
	found := names(s.opts.Dir)
	known := make(map[string]*Entry, len(s.entries))
	for _, e := range s.entries {
		known[e.Name] = e
	}
	entries := make([]*Entry, 0, len(found))
	for _, file := range found {
		name, lone := strings.CutSuffix(file, ".go")
		_, hasFolder := slices.BinarySearch(found, name)
		if lone && (strings.HasSuffix(name, "_test") || (hasFolder && textfile.StampOf(s.Path(name, false)).Exists())) {
			continue
		}
		if e := s.entry(name, lone, known[name]); e != nil {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.Name, b.Name) })
	if !slices.Equal(entries, s.entries) || (len(entries) > 0 && s.indexed != s.folders[0]) {
		s.entries, s.indexed = entries, s.folders[0]
		s.writeIndex()
	}
	s.scanned = true
	return entries
}

// names lists a folder in order, less what Go's tools and editors' backups hide.
func names(dir string) []string {
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	list, _ := f.Readdirnames(-1) // what was listed before an error is still there
	list = slices.DeleteFunc(list, func(name string) bool { return name[0] == '.' || name[0] == '_' })
	slices.Sort(list)
	return list
}

// entry returns nil where there is no source file.
func (s *Shelf) entry(name string, lone bool, known *Entry) *Entry {
	stamps := s.stamps(name, lone, known != nil && known.Embeds)
	if !stamps[0].Exists() {
		return nil
	}
	if known != nil && known.Stamps == stamps {
		return known
	}
	e := &Entry{Name: name, Lone: lone, Stamps: [3]textfile.Stamp{settled(stamps[0]), settled(stamps[1]), settled(stamps[2])}}
	text, err := s.Read(name, lone)
	// The first time, the folder was not stamped before the read, so it is read once more.
	code, _ := textfile.Decode(text.Source) // the check reports text that does not decode
	e.Embeds = len(embedded.Patterns(code)) > 0
	if err == nil {
		e.Digest = text.Digest()
		e.Spec, err = s.inspect(name, text)
	}
	if err != nil {
		e.Stage, e.Problem = fault.StageOf(err), err.Error()
	}
	return e
}

func (s *Shelf) inspect(name string, text plugin.Text) (*check.Spec, error) {
	v, err := s.opts.Inspect(text)
	if err != nil {
		return nil, err
	}
	if v.Name != name {
		return nil, fault.New(fault.Check, "%s: the package is called %s, but the plugin is saved as %s; rename one, so that both are the tool's name", text.File, v.Name, name)
	}
	return v.Spec, nil
}

func (s *Shelf) stamps(name string, lone, embeds bool) (stamps [3]textfile.Stamp) {
	stamps[0] = textfile.StampOf(s.Path(name, lone))
	if !lone {
		stamps[1] = textfile.StampOf(s.ExamplesPath(name))
	}
	if !lone && embeds {
		stamps[2] = treeStamp(s.Folder(name))
	}
	return stamps
}

func (s *Shelf) folderStamps() [2]textfile.Stamp {
	return [2]textfile.Stamp{settled(textfile.StampOf(s.opts.Dir)), settled(textfile.StampOf(s.DisabledDir()))}
}

// Stale reports, at the cost of a few stats, whether plugins came, went or were
// switched since the last scan, or the one called name changed.
func (s *Shelf) Stale(name string) bool {
	if s.folders != [2]textfile.Stamp{textfile.StampOf(s.opts.Dir), textfile.StampOf(s.DisabledDir())} {
		return true
	}
	if check.ValidName(name) != nil {
		return false
	}
	if i, ok := slices.BinarySearchFunc(s.entries, name, func(e *Entry, name string) int { return cmp.Compare(e.Name, name) }); ok {
		return s.entries[i].Stamps != s.stamps(name, s.entries[i].Lone, s.entries[i].Embeds)
	}
	return s.folders[0].Exists() && textfile.StampOf(s.Path(name, false)).Exists()
}
