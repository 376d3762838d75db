package plugindir

import (
	"bufio"
	"encoding/gob"
	"os"
	"path/filepath"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// invalidTime is a change time that no file has, so a stamp with it never matches.
const invalidTime = -1

// invalidateIfRecent invalidates the stamp of a file that changed so recently that
// another write could get the same timestamp. The next scan then reads the file again.
func invalidateIfRecent(s textfile.Stamp) textfile.Stamp {
	if time.Since(time.Unix(0, s.Changed)).Abs() < limits.PluginClockTick {
		s.Changed = invalidTime
	}
	return s
}

// index caches the result of checking. It only decides what is listed: a
// plugin is read and checked again before it first runs.
type index struct {
	Binary   textfile.Stamp
	CacheKey string
	Folder   textfile.Stamp
	Entries  []*Entry
}

func (d *Dir) newIndex() index {
	binary, _ := os.Executable() // without it, the index outlives an upgrade
	return index{textfile.StampOf(binary), d.opts.CacheKey, d.indexed, d.entries}
}

func (d *Dir) readIndex() index {
	f, err := os.Open(d.indexFile)
	if err != nil {
		return index{}
	}
	defer f.Close()
	var saved index
	if now := d.newIndex(); gob.NewDecoder(bufio.NewReader(f)).Decode(&saved) != nil || saved.Binary != now.Binary || saved.CacheKey != now.CacheKey {
		return index{}
	}
	return saved
}

// writeIndex ignores errors and does not sync, since a lost index only slows the next
// start.
func (d *Dir) writeIndex() {
	dir := filepath.Dir(d.indexFile)
	if os.MkdirAll(dir, 0o700) != nil {
		return
	}
	f, err := os.CreateTemp(dir, "new-")
	if err != nil {
		return
	}
	err = gob.NewEncoder(f).Encode(d.newIndex())
	if f.Close() != nil || err != nil || os.Rename(f.Name(), d.indexFile) != nil {
		os.Remove(f.Name())
	}
}
