package main

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sys/paths"
)

// condition lets a script say [!sandbox] skip.
func condition(name string) (bool, error) {
	switch name {
	case "sandbox":
		return hasSandbox(), nil
	case "race":
		info, ok := debug.ReadBuildInfo()
		return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}), nil
	}
	return false, fmt.Errorf("there is no condition %q", name)
}

var hasSandbox = sync.OnceValue(func() bool {
	box := sandbox.New(sandbox.Options{Dirs: paths.Under("/nonexistent")})
	defer box.Close()
	return box.Status().Complete
})
