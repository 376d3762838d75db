package shelltool

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// writeStandIn returns a file with the given content, which commands can read and
// not change. It takes the place of one of the user's settings files.
func (s *Shell) writeStandIn(kind string, content []byte) (string, error) {
	file := filepath.Join(s.opts.Dirs.StandIns(), kind+"-"+contentKey(content))
	return file, writeOnce(file, content)
}

func contentKey(content []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(content)) }

// writeOnce writes a file whose name holds its [contentKey], unless it exists.
func writeOnce(file string, content []byte) error {
	if textfile.StampOf(file).Exists() {
		return nil
	}
	return textfile.WriteAtomic(file, content, 0o600)
}
