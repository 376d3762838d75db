package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneRuntime spares the start two costs of Go's defaults.
func tuneRuntime() {
	// Nothing reads a heap profile, and each sample maps more of the binary's tables.
	runtime.MemProfileRate = 0

	// The start allocates just enough to set off the first collection, at 4 MB. Waiting
	// until 6 MB puts that after the first request. Later collections keep the usual pace.
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(150)
		collectedFirst := new([32]byte)
		runtime.AddCleanup(collectedFirst, func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}
