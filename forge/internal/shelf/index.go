package shelf

import (
	"bufio"
	"encoding/gob"
	"os"
	"path/filepath"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// unsettled is a change time that no file has.
const unsettled = -1

// settled spoils the stamp of a file so young that a second write could still
// get the same time, so that the file is read again at the next look.
func settled(s textfile.Stamp) textfile.Stamp {
	if time.Since(time.Unix(0, s.Changed)).Abs() < limits.PluginClockTick {
		s.Changed = unsettled
	}
	return s
}

// index caches the result of checking. It only decides what is listed: a
// plugin is read and checked again before it first runs.
type index struct {
	Binary  textfile.Stamp
	Terms   string
	Folder  textfile.Stamp
	Entries []*Entry
}

func (s *Shelf) newIndex() index {
	binary, _ := os.Executable() // without it, the index outlives an upgrade
	return index{textfile.StampOf(binary), s.opts.Terms, s.indexed, s.entries}
}

func (s *Shelf) readIndex() index {
	f, err := os.Open(s.indexFile)
	if err != nil {
		return index{}
	}
	defer f.Close()
	var saved index
	if now := s.newIndex(); gob.NewDecoder(bufio.NewReader(f)).Decode(&saved) != nil || saved.Binary != now.Binary || saved.Terms != now.Terms {
		return index{}
	}
	return saved
}

// writeIndex may fail, and does not sync: that costs the next start some time.
func (s *Shelf) writeIndex() {
	dir := filepath.Dir(s.indexFile)
	if os.MkdirAll(dir, 0o700) != nil {
		return
	}
	f, err := os.CreateTemp(dir, "new-")
	if err != nil {
		return
	}
	err = gob.NewEncoder(f).Encode(s.newIndex())
	if f.Close() != nil || err != nil || os.Rename(f.Name(), s.indexFile) != nil {
		os.Remove(f.Name())
	}
}
