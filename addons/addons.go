// Package addons holds the packs that come with mentask, one in each folder.
// They are described in docs/packs.md, and are off until a user adds them.
package addons

import (
	"embed"
	"io/fs"
)

//go:embed */*
var files embed.FS

// Files returns a file system with a folder for each add-on.
func Files() fs.FS { return files }
