package shelltool

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Owner is a prefix of the names of saved output files. Files with one prefix are
// deleted together.
type Owner string

// OwnerOf returns the owner of a conversation's output.
func OwnerOf(conversation string) Owner {
	return Owner(fmt.Sprintf("%.5x-", sha256.Sum256([]byte(conversation))))
}

const unsavedPrefix = "unsaved-%d-"

// Unsaved returns a new owner for output that must not outlive this process. If
// the process is killed, the next [Shell.Close] deletes that output.
func Unsaved() Owner {
	return Owner(fmt.Sprintf(unsavedPrefix, os.Getpid()) + rand.Text()[:6] + "-")
}

// HasOwner reports whether the name of a file of saved output begins with an [Owner].
func HasOwner(name string) bool { return strings.Contains(name, "-") }

// Delete deletes the owner's saved output.
func (o Owner) Delete(dirs paths.Dirs) error {
	return DeleteOutput(dirs, func(name string) bool { return strings.HasPrefix(name, string(o)) })
}

// DeleteOutput deletes the files of saved output whose names are picked.
func DeleteOutput(dirs paths.Dirs, picked func(name string) bool) (failed error) {
	entries, _ := os.ReadDir(dirs.Output()) // it need not exist
	for _, e := range entries {
		if picked(e.Name()) {
			failed = errors.Join(failed, os.RemoveAll(filepath.Join(dirs.Output(), e.Name())))
		}
	}
	return failed
}

// isAbandoned reports whether a file is unsaved output of a process that has ended.
func isAbandoned(name string) bool {
	var pid int
	_, err := fmt.Sscanf(name, unsavedPrefix, &pid)
	return err == nil && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}
