// Package plugindir manages a folder of plugins: it lists them quickly, saves them
// atomically, and remembers every version and which are switched off.
package plugindir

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

// Options configure a [Dir].
type Options struct {
	Dirs paths.Dirs
	// Root holds the plugins, and need not exist.
	Root string
	// Check checks a plugin. Its results are cached for as long as the files, this binary
	// and CacheKey stay the same.
	Check    func(plugin.Text) (*plugin.Version, error)
	CacheKey string
	// Secret reports whether a path is one that no plugin may embed.
	Secret func(path string) bool
}

// Dir is one folder of plugins. It is not safe for concurrent use.
type Dir struct {
	opts Options
	// state lies outside the workspace, so that no tool call can switch a hook
	// off or plant a version to roll back to.
	state, indexFile string

	entries  []*Entry
	disabled []string
	// folders is from the last scan, and indexed is the stamp of the folder in the index file.
	folders folderStamps
	indexed textfile.Stamp
	scanned bool
}

// folderStamps are the stamps of the folder of plugins, and of DisabledDir.
type folderStamps struct{ plugins, disabled textfile.Stamp }

// fileStamps are the stamps of one plugin. Tree covers its whole folder, and is
// set only for a plugin that embeds files.
type fileStamps struct{ Source, Examples, Tree textfile.Stamp }

// Entry is a plugin as last seen on disk. It is replaced, never changed.
type Entry struct {
	Name string
	// SingleFile is set for NAME.go, and not for NAME/tool.go.
	SingleFile bool
	Stamps     fileStamps
	Embeds     bool
	Digest     string
	// Spec is nil for a broken plugin, which has a Stage and a Problem.
	Spec    *check.Spec
	Stage   fault.Stage
	Problem string
}

// New returns a Dir, which reads nothing before [Dir.Scan].
func New(opts Options) *Dir {
	state := opts.Dirs.PluginState(opts.Root)
	return &Dir{opts: opts, state: state, indexFile: filepath.Join(opts.Dirs.Cache, "forge", "index", filepath.Base(state))}
}

// Root is the folder of the plugins.
func (d *Dir) Root() string { return d.opts.Root }

// Path is the source file of a plugin.
func (d *Dir) Path(name string, singleFile bool) string {
	if singleFile {
		return d.opts.Root + "/" + name + ".go"
	}
	return d.opts.Root + "/" + name + "/" + plugin.SourceFile
}

// Folder is the folder of a plugin, which a single file does not have.
func (d *Dir) Folder(name string) string { return d.opts.Root + "/" + name }

func (d *Dir) examplesPath(name string) string { return d.opts.Root + "/" + name + "/" + example.File }

// Scan lists the plugins by name, and checks only those that changed. The first scan
// of a large, unchanged folder answers from the index alone, and leaves it
// [Dir.Stale].
func (d *Dir) Scan() []*Entry {
	d.folders = folderStamps{invalidateIfRecent(textfile.StampOf(d.opts.Root)), invalidateIfRecent(textfile.StampOf(d.DisabledDir()))}
	d.disabled = listNames(d.DisabledDir())
	if !d.scanned && d.folders.plugins.Exists() {
		saved := d.readIndex()
		d.entries, d.indexed, d.scanned = saved.Entries, saved.Folder, true
		if len(d.entries) > limits.PluginsSeenAtStart && d.indexed == textfile.StampOf(d.opts.Root) {
			d.folders.plugins.Changed = invalidTime
			return d.entries
		}
	}
	found := listNames(d.opts.Root)
	known := make(map[string]*Entry, len(d.entries))
	for _, e := range d.entries {
		known[e.Name] = e
	}
	entries := make([]*Entry, 0, len(found))
	for _, file := range found {
		name, singleFile := strings.CutSuffix(file, ".go")
		_, hasFolder := slices.BinarySearch(found, name)
		if singleFile && (strings.HasSuffix(name, "_test") || (hasFolder && textfile.StampOf(d.Path(name, false)).Exists())) {
			continue
		}
		if e := d.entry(name, singleFile, known[name]); e != nil {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.Name, b.Name) })
	if !slices.Equal(entries, d.entries) || (len(entries) > 0 && d.indexed != d.folders.plugins) {
		d.entries, d.indexed = entries, d.folders.plugins
		d.writeIndex()
	}
	d.scanned = true
	return entries
}

// listNames lists a folder in order, without the names that start with a dot or an
// underscore, which Go's tools ignore too.
func listNames(dir string) []string {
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
func (d *Dir) entry(name string, singleFile bool, known *Entry) *Entry {
	stamps := d.stamps(name, singleFile, known != nil && known.Embeds)
	if !stamps.Source.Exists() {
		return nil
	}
	if known != nil && known.Stamps == stamps {
		return known
	}
	e := &Entry{Name: name, SingleFile: singleFile, Stamps: fileStamps{invalidateIfRecent(stamps.Source), invalidateIfRecent(stamps.Examples), invalidateIfRecent(stamps.Tree)}}
	text, err := d.Read(name, singleFile)
	code, _ := textfile.Decode(text.Source) // the check reports text that does not decode
	// When Embeds first becomes true, Stamps has no Tree yet, so the next scan reads the plugin again.
	e.Embeds = len(embedded.Patterns(code)) > 0
	if err == nil {
		e.Digest = text.Digest()
		e.Spec, err = d.checkFiles(name, text)
	}
	if err != nil {
		e.Stage, e.Problem = fault.StageOf(err), err.Error()
	}
	return e
}

func (d *Dir) checkFiles(name string, text plugin.Text) (*check.Spec, error) {
	v, err := d.opts.Check(text)
	if err != nil {
		return nil, err
	}
	if v.Name != name {
		return nil, fault.New(fault.Check, "%s: the package is called %s, but the plugin is saved as %s; rename one, so that both are the tool's name", text.File, v.Name, name)
	}
	return v.Spec, nil
}

func (d *Dir) stamps(name string, singleFile, embeds bool) (stamps fileStamps) {
	stamps.Source = textfile.StampOf(d.Path(name, singleFile))
	if !singleFile {
		stamps.Examples = textfile.StampOf(d.examplesPath(name))
	}
	if !singleFile && embeds {
		stamps.Tree = treeStamp(d.Folder(name))
	}
	return stamps
}

// Stale reports, at the cost of a few stats, whether plugins were added, removed,
// enabled or disabled since the last scan, or the one called name changed.
func (d *Dir) Stale(name string) bool {
	if d.folders != (folderStamps{textfile.StampOf(d.opts.Root), textfile.StampOf(d.DisabledDir())}) {
		return true
	}
	if check.ValidName(name) != nil {
		return false
	}
	if i, ok := slices.BinarySearchFunc(d.entries, name, func(e *Entry, name string) int { return cmp.Compare(e.Name, name) }); ok {
		return d.entries[i].Stamps != d.stamps(name, d.entries[i].SingleFile, d.entries[i].Embeds)
	}
	return d.folders.plugins.Exists() && textfile.StampOf(d.Path(name, false)).Exists()
}
