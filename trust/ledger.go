package trust

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"unicode/utf8"

	"github.com/mentask-go/mentask/internal/policy/opening"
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
	// Sandbox is set if the question was about opening something to sandboxed
	// commands. Only then does the rule do so.
	Sandbox bool `json:"sandbox,omitempty"`
	// Digest, if set, limits the rule to the calls with that [Access.Digest].
	Digest string `json:"digest,omitempty"`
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
	return l.respelled(unquoteBytes), nil
}

func (l ledger) encode() ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	err := enc.Encode(l.respelled(quoteBytes))
	return buf.Bytes(), err
}

// respelled returns a copy in which spell has changed each text that can hold a file's name.
func (l ledger) respelled(spell func(string) string) ledger {
	out := ledger{Version: l.Version, Folders: map[string]folder{}}
	for dir, f := range l.Folders {
		copied := folder{State: f.State, Approved: map[string]string{}}
		for key, hash := range f.Approved {
			copied.Approved[spell(key)] = hash
		}
		for _, r := range f.Rules {
			r.Allow = spell(r.Allow)
			copied.Rules = append(copied.Rules, r)
		}
		out.Folders[spell(dir)] = copied
	}
	return out
}

// quoteBytes writes text that is not UTF-8, which JSON cannot hold, as a Go string
// literal. No path, item or rule begins with a quote otherwise.
func quoteBytes(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return strconv.Quote(text)
}

func unquoteBytes(text string) string {
	if raw, err := strconv.Unquote(text); err == nil && !utf8.ValidString(raw) {
		return raw
	}
	return text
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
	if s.Sandbox {
		return Rule{Effect: "allow", Text: s.Allow, Origin: opening.Origin}
	}
	if s.Digest != "" {
		return Rule{Effect: "allow", Text: s.Allow, Origin: fmt.Sprintf(`an "always" answer, for version %.8s`, s.Digest)}
	}
	return Rule{Effect: "allow", Text: s.Allow, Origin: `an "always" answer`}
}

func (s savedRule) upTo() level {
	if s.Risky {
		return risky
	}
	return change
}
