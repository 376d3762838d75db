package web

import "io/fs"

// ServePageFrom replaces the embedded files, so that a change to them needs no build.
func ServePageFrom(files fs.FS) { pageFiles = files }
