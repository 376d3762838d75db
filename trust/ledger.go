package trust

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mentask-go/mentask/internal/sys/textfile"
)

const ledgerVersion = 1

// ledger is the content of trust.json.
type ledger struct {
	Version int `json:"version"`
	// Folders are keyed by canonical path.
	Folders map[string]folder `json:"folders"`
}

// A folder with neither state takes after the one above it.
const (
	trusted = "trusted"
	revoked = "revoked"
)

type folder struct {
	State string `json:"state,omitempty"`
	// Approved maps an item's kind and name to the SHA-256 of its content.
	Approved map[string]string `json:"approved,omitempty"`
	Rules    []savedRule       `json:"rules,omitempty"`
}

// savedRule is an allow rule that came from answering "always".
type savedRule struct {
	Allow string `json:"allow"`
	// Risky is set if the question was about a risky act. Without it, saying
	// "always" to a sandboxed command would also let it out of the sandbox.
	Risky bool `json:"risky,omitempty"`
}

func readLedger(file string) (ledger, error) {
	data, err := textfile.ReadBytes(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return ledger{}, err
	}
	return parseLedger(file, data)
}

func parseLedger(file string, data []byte) (ledger, error) {
	l := ledger{Version: ledgerVersion}
	if len(bytes.TrimSpace(data)) > 0 {
		if err := textfile.DecodeJSON(file, data, &l); err != nil {
			return ledger{}, fmt.Errorf("%w; no folder is trusted until you mend or delete that file", err)
		}
	}
	if l.Version > ledgerVersion {
		return ledger{}, fmt.Errorf("%s was written by a newer mentask; upgrade this one", file)
	}
	if l.Folders == nil {
		l.Folders = map[string]folder{}
	}
	return l, nil
}

func (l ledger) encode() ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	err := enc.Encode(l)
	return buf.Bytes(), err
}

// trusts walks up to the nearest folder with a state, and not past the root of
// a git repository: a clone inside a trusted folder is still a stranger's.
func (l ledger) trusts(dir string) bool {
	for len(l.Folders) > 0 {
		if state := l.Folders[dir].State; state != "" {
			return state == trusted
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return false
}

func (l ledger) hashes() map[string]bool {
	all := map[string]bool{}
	for _, f := range l.Folders {
		for _, hash := range f.Approved {
			all[hash] = true
		}
	}
	return all
}

func (s savedRule) rule() Rule {
	return Rule{Effect: "allow", Text: s.Allow, Origin: `an "always" answer`}
}

func (s savedRule) upTo() level {
	if s.Risky {
		return risky
	}
	return change
}
