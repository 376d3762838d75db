package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A record is a folder named by a rising number and one of these suffixes.
const (
	turnSuffix = ".turn" // changes that undo takes back
	undoSuffix = ".undo" // changes of an undo, which redo takes back

	recordFile = "record.json"
	recordPack = "contents.pack"

	// supersededFile names the newest undo record that a later turn has followed.
	supersededFile = "superseded"
)

// record is a set of changes, with both sides of each in its pack. A path comes
// more than once if someone else changed it in between.
type record struct {
	Turns     []Label     `json:"turns"`
	Changes   []change    `json:"changes"`
	Uncovered []uncovered `json:"uncovered,omitempty"`
	// Heads are the repositories' HEADs before the changes. OppositeHeads are the
	// Heads of the record that this one took back.
	Heads         []head `json:"heads,omitempty"`
	OppositeHeads []head `json:"dormant_heads,omitempty"`
	// Contested marks an undo that had conflicts or uncovered paths. It is never superseded.
	Contested bool `json:"contested,omitempty"`
	// Follows names the record that the same undo made just before this one.
	Follows string `json:"follows,omitempty"`

	dir string
}

type change struct {
	Path   name  `json:"path"`
	Before state `json:"before"`
	After  state `json:"after"`
	// Doubt, if set, is why After may hold someone else's work, and DoubtBefore is
	// the same for Before.
	Doubt       string `json:"doubt,omitempty"`
	DoubtBefore string `json:"dormant,omitempty"`
	// Ignored files, such as logs, change all the time. Undo leaves one that has
	// changed again, unless told to overwrite, and does not ask.
	Ignored bool `json:"ignored,omitempty"`
	// Left marks a change of the opposite record that was not taken back. It is
	// carried along so that it can be taken back another time.
	Left bool `json:"left,omitempty"`
}

type uncovered struct {
	Path name   `json:"path"`
	Why  string `json:"why"`
}

func (r *record) save(durable bool) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return replaceFile(filepath.Join(r.dir, recordFile), data, durable)
}

func readRecord(dir string) (*record, error) {
	r := &record{dir: dir}
	data, err := os.ReadFile(filepath.Join(dir, recordFile))
	if err == nil {
		err = json.Unmarshal(data, r)
	}
	if err != nil {
		return nil, fmt.Errorf("the snapshot in %s is missing or damaged (%w), and no file was changed; remove that folder to reach earlier turns", dir, err)
	}
	return r, nil
}

// recordDirs lists records, the oldest first.
func (h *History) recordDirs(suffix string) (dirs []string) {
	entries, _ := os.ReadDir(h.dir) // no folder, no records
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), suffix) {
			dirs = append(dirs, filepath.Join(h.dir, e.Name()))
		}
	}
	return dirs
}

// Records come and go by renaming, under the lock, so that a kill never leaves half of one.

// stage returns an empty folder in which to make a record.
func (h *History) stage() (string, error) {
	dir := filepath.Join(h.dir, "staging")
	return dir, errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700))
}

// publish names a staged record so that it sorts last, even if the clock was set back.
func (h *History) publish(staged, suffix string) (string, error) {
	number := time.Now().UnixNano()
	if dirs := h.recordDirs(suffix); len(dirs) > 0 {
		last, _ := strconv.ParseInt(strings.TrimSuffix(filepath.Base(dirs[len(dirs)-1]), suffix), 10, 64) // 0 for a stray name
		number = max(number, last+1)
	}
	dir := filepath.Join(h.dir, fmt.Sprintf("%019d%s", number, suffix))
	return dir, os.Rename(staged, dir)
}

func (h *History) discard(dir string) error {
	trash := filepath.Join(h.dir, "trash")
	return errors.Join(os.RemoveAll(trash), os.Rename(dir, trash), os.RemoveAll(trash))
}

// Anonymize erases a conversation's prompts from the history. Its turns can
// still be undone.
func (h *History) Anonymize(conversation string) error {
	if _, err := os.Stat(h.dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return h.locked(context.Background(), func() error {
		_, err := h.finishKilled()
		for _, dir := range slices.Concat(h.recordDirs(turnSuffix), h.recordDirs(undoSuffix)) {
			r, _ := readRecord(dir) // one that is running or damaged shows no prompt
			for i := 0; r != nil && i < len(r.Turns); i++ {
				if r.Turns[i].Conversation == conversation {
					r.Turns[i].Prompt = ""
					err = errors.Join(err, r.save(false))
				}
			}
		}
		return err
	})
}

// supersedeUndos marks all undo records as outdated, as an editor drops its redo list at
// the next change. The records stay, since one may hold the only copy of someone's work.
func (h *History) supersedeUndos() {
	if dirs := h.recordDirs(undoSuffix); len(dirs) > 0 {
		_ = replaceFile(filepath.Join(h.dir, supersededFile), []byte(filepath.Base(dirs[len(dirs)-1])), false) // without it, redo only offers more
	}
}

func (h *History) superseded(r *record) bool {
	newest, _ := os.ReadFile(filepath.Join(h.dir, supersededFile)) // with no file, none is
	return !r.Contested && filepath.Base(r.dir) <= string(newest)
}
