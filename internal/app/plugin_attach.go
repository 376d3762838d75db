package app

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/mentask-go/mentask/event"
)

// saveAttachment serves host.Attach: it keeps the file with the caller's
// conversation, and tells the front end. Where no conversation is saved, the file
// goes to the system's temp folder, so that the user still has it afterwards.
func (w *Workspace) saveAttachment(callerID string, file event.Event, data []byte) error {
	from, err := w.sessions.find(callerID)
	if err != nil {
		return err
	}
	if utf8.Valid(data) {
		data = []byte(w.Scrub(string(data)))
	}
	s := from.session
	file.ID, file.Name, file.Size = strings.ToLower(rand.Text()[:12]), w.Scrub(file.Name), int64(len(data))
	dir := filepath.Join(w.dirs.Attachments(s.ID()), file.ID)
	if s.ID() == "" || w.opts.NoSave || s.sessionOpts.History != nil {
		dir = filepath.Join(os.TempDir(), "mentask-file-"+file.ID)
	}
	file.Path = filepath.Join(dir, file.Name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(file.Path, data, 0o600); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	s.emit(file)
	return nil
}
