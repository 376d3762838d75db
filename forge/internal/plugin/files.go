package plugin

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mentask-go/mentask/forge/internal/embedded"
	"github.com/mentask-go/mentask/forge/internal/fault"
	"github.com/mentask-go/mentask/internal/limits"
)

// Embedded returns the files that the patterns name.
func (t Text) Embedded(patterns ...string) map[string][]byte {
	files := maps.Clone(t.Files)
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return !embedded.Matches(patterns, name) })
	return files
}

// CheckFiles checks the names and the size of Files.
func (t Text) CheckFiles() error {
	size := 0
	for _, name := range slices.Sorted(maps.Keys(t.Files)) {
		if err := embedded.ValidName(name); err != nil {
			return fault.New(fault.Check, "%v", err).About(fault.Files)
		}
		size += len(t.Files[name])
	}
	if size > limits.PluginFileBytes || len(t.Files) > limits.PluginFiles {
		return fault.New(fault.Limit, "a plugin carries at most %d files and %s; keep the rest in the workspace and read it", limits.PluginFiles, fault.Size(limits.PluginFileBytes))
	}
	return nil
}

// checkEmbeds refuses a //go:embed line that the compiler would refuse for its files.
func (v *Version) checkEmbeds() error {
	for _, e := range v.Embeds {
		problem := ""
		if n := len(v.Embedded(e.Patterns...)); e.Kind != embedded.Folder && (n > 1 || len(e.Patterns) > 1) {
			problem = fmt.Sprintf("a %s holds one file; make %s an embed.FS", e.Kind, e.Name)
		}
		for _, pattern := range e.Patterns {
			if len(v.Embedded(pattern)) == 0 {
				problem = fmt.Sprintf("cannot embed %s: no such file lies beside the plugin's %s", pattern, SourceFile)
			}
		}
		if problem != "" {
			return fault.New(fault.Check, "%s:%d:1: %s", v.File, e.Line, problem).About(fault.Files)
		}
	}
	return nil
}
