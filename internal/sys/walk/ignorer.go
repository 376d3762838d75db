package walk

import (
	"os"
	"path/filepath"
	"strings"
)

// Ignorer applies a walk's ignore rules to single paths, without listing any folder. It
// reads the rules of each folder once, and is not safe for concurrent use.
type Ignorer struct {
	root, prefix string
	outer        *ruleSet
	folders      map[string]folderRules
}

type folderRules struct {
	rules   *ruleSet
	ignored bool
}

// NewIgnorer returns an Ignorer for the paths below the absolute folder root.
func NewIgnorer(root string) *Ignorer {
	outer, prefix := outerRules(root, "")
	return &Ignorer{root: root, prefix: prefix, outer: outer, folders: map[string]folderRules{}}
}

// Ignores reports whether a .gitignore leaves out path, which is relative to
// the root, or a folder above it.
func (g *Ignorer) Ignores(path string, isDir bool) bool {
	dir, name := filepath.Split(path)
	f := g.folder(dir)
	return f.ignored || f.rules.ignores(g.prefix+path, name, isDir)
}

// folder returns the rules in force in dir, which is empty or ends in a slash, and
// whether dir itself is ignored.
func (g *Ignorer) folder(dir string) folderRules {
	f, known := g.folders[dir]
	if known {
		return f
	}
	f.rules = g.outer
	if path := strings.TrimSuffix(dir, "/"); path != "" {
		above, _ := filepath.Split(path)
		f = folderRules{g.folder(above).rules, g.Ignores(path, true)}
	}
	if !f.ignored {
		if open, err := os.OpenFile(filepath.Join(g.root, dir), os.O_RDONLY|asFolder, 0); err == nil {
			f.rules = rulesIn(int(open.Fd()), g.prefix+dir, f.rules)
			open.Close()
		}
	}
	g.folders[dir] = f
	return f
}
