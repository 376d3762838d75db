package snapshot

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
)

// journalFile marks the folder of a turn that has not been finished. Its agent
// holds a lock on it, and its time is when the agent was last alive.
const journalFile = "journal"

// event is a line of a journal.
type event struct {
	// Label is in the first line, and Version too since version 2.
	Label   *Label `json:"label,omitempty"`
	Version int    `json:"version,omitempty"`
	// Tree says that the base was linked into the turn's folder, and NoTree that
	// copying the workspace failed.
	Tree   bool `json:"tree,omitempty"`
	NoTree bool `json:"no_tree,omitempty"`

	// Running is set when a call has started or ended, and is the scope from now on.
	// Held are the present states of its named paths, and Seen those of the paths
	// that differ from the base since the last line.
	Running *scope      `json:"running,omitempty"`
	Held    []pathEntry `json:"held,omitempty"`
	Seen    []pathEntry `json:"seen,omitempty"`
	// Changes and Uncovered come from the calls that ran up to this line.
	Changes   []change    `json:"changes,omitempty"`
	Uncovered []uncovered `json:"uncovered,omitempty"`
	Heads     []head      `json:"heads,omitempty"`

	// The heartbeat writes these while calls run, in case the agent is killed. Gone are
	// paths that were deleted, and Overlapped says that another conversation's call ran too.
	Gone       []name `json:"gone,omitempty"`
	Overlapped bool   `json:"overlapped,omitempty"`

	// In version 1, Path had the state Before. If Named, a call stated it.
	Path   name  `json:"path,omitempty"`
	Before state `json:"before,omitzero"`
	Named  bool  `json:"named,omitempty"`
}

const journalVersion = 2

// pathEntry is an entry with its path, as the journal stores it.
type pathEntry struct {
	Path name `json:"path"`
	entry
}

// appendLine writes a value as one line of JSON, in one write.
func appendLine[T event | announcement](f *os.File, value T) error {
	return json.NewEncoder(f).Encode(value)
}

// parseLines ignores a line that a kill cut short.
func parseLines[T event | announcement](data []byte) (values []T) {
	for line := range bytes.Lines(data) {
		var value T
		if json.Unmarshal(line, &value) == nil {
			values = append(values, value)
		}
	}
	return values
}

func readJournal(dir string) ([]event, error) {
	data, err := os.ReadFile(filepath.Join(dir, journalFile))
	return parseLines[event](data), err
}
