// Package addons holds the packs that come with mentask, one in each folder.
// They are described in docs/packs.md, and are off until a user adds them.
package addons

import "embed"

// Files has a folder for each add-on.
//
//go:embed */*
var Files embed.FS
