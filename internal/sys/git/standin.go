package git

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// StagedStandIns returns pairs of paths: a git object with the staged content of a
// hidden file, and an object with a placeholder note to show instead. Use them only for
// a process that cannot write to the repository, since it could otherwise commit the
// note as the real content. Content that HEAD or a visible file also has is not
// replaced.
func StagedStandIns(ctx context.Context, dirs paths.Dirs, root string, hidden func(path string) bool) (pairs []string) {
	staged, committed, _ := Blobs(ctx, dirs, root) // what git cannot list, it cannot show
	private := map[string]bool{}
	for _, blob := range staged {
		if hidden(blob.Path) {
			private[blob.Hash] = true
		}
	}
	for _, blob := range append(committed, slices.DeleteFunc(staged, func(b Blob) bool { return hidden(b.Path) })...) {
		delete(private, blob.Hash)
	}
	if len(private) == 0 {
		return nil
	}
	objects, err := Output(ctx, dirs, root, "rev-parse", "--git-path", "objects")
	standIn := dirs.GitIndex("hidden-blob")
	if errors.Join(err, writeNote(standIn)) != nil {
		return nil
	}
	for hash := range private {
		// "git add" stores a loose object. One that git has packed since is not replaced.
		object := paths.Real(root, filepath.Join(strings.TrimSuffix(string(objects), "\n"), hash[:2], hash[2:]))
		if info, err := os.Lstat(object); err == nil && info.Mode().IsRegular() {
			pairs = append(pairs, object, standIn)
		}
	}
	return pairs
}

func writeNote(object string) error {
	if textfile.StampOf(object).Exists() {
		return nil
	}
	const note = "[the sandbox hides the staged content of this file]\n"
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	fmt.Fprintf(w, "blob %d\x00%s", len(note), note)
	return errors.Join(w.Close(), textfile.WriteAtomic(object, packed.Bytes(), 0o600))
}
