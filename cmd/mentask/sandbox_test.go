package main

import (
	"fmt"
	"sync"

	"github.com/mentask-go/mentask/internal/paths"
	"github.com/mentask-go/mentask/internal/sandbox"
)

// condition lets a script say [!sandbox] skip.
func condition(name string) (bool, error) {
	if name != "sandbox" {
		return false, fmt.Errorf("there is no condition %q", name)
	}
	return hasSandbox(), nil
}

var hasSandbox = sync.OnceValue(func() bool {
	box := sandbox.New(sandbox.Options{Dirs: paths.Under("/nonexistent")})
	defer box.Close()
	return box.Status().Complete
})
