package trust

import (
	"bytes"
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

const trustFileVersion = 1

// trustFile is the content of trust.json.
type trustFile struct {
	Version int `json:"version"`
	// Folders are keyed by canonical path.
	Folders map[string]folder `json:"folders"`
}

// A folder with neither state inherits that of the folder above it.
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

func readTrustFile(file string) (trustFile, error) {
	data, err := textfile.ReadBytes(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return trustFile{}, err
	}
	return parseTrustFile(file, data)
}

func parseTrustFile(file string, data []byte) (trustFile, error) {
	t := trustFile{Version: trustFileVersion}
	if len(bytes.TrimSpace(data)) > 0 {
		if err := textfile.DecodeJSON(file, data, &t); err != nil {
			return trustFile{}, fmt.Errorf("%w; no folder is trusted until you mend or delete that file", err)
		}
	}
	if t.Version > trustFileVersion {
		return trustFile{}, fmt.Errorf("%s was written by a newer mentask; upgrade this one", file)
	}
	return t.mapTexts(unquoteBytes), nil
}

func (t trustFile) encode() ([]byte, error) {
	data, err := textfile.IndentJSON(t.mapTexts(quoteBytes), "", "  ")
	return append(data, '\n'), err
}

// mapTexts returns a copy in which convert has been applied to each text that can hold a
// file's name.
func (t trustFile) mapTexts(convert func(string) string) trustFile {
	out := trustFile{Version: t.Version, Folders: map[string]folder{}}
	for dir, f := range t.Folders {
		copied := folder{State: f.State, Approved: map[string]string{}}
		for key, hash := range f.Approved {
			copied.Approved[convert(key)] = hash
		}
		for _, r := range f.Rules {
			r.Allow = convert(r.Allow)
			copied.Rules = append(copied.Rules, r)
		}
		out.Folders[convert(dir)] = copied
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
// a git repository: a clone inside a trusted folder is still untrusted.
func (t trustFile) trusts(dir string) bool {
	for len(t.Folders) > 0 {
		if state := t.Folders[dir].State; state != "" {
			return state == trusted
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return false
}

func (t trustFile) hashes() map[string]bool {
	all := map[string]bool{}
	for _, f := range t.Folders {
		for _, hash := range f.Approved {
			all[hash] = true
		}
	}
	return all
}

func (s savedRule) rule() Rule {
	if s.Sandbox {
		return Rule{Effect: effectAllow, Text: s.Allow, Origin: opening.Origin}
	}
	if s.Digest != "" {
		return Rule{Effect: effectAllow, Text: s.Allow, Origin: fmt.Sprintf(`an "always" answer, for version %.8s`, s.Digest)}
	}
	return Rule{Effect: effectAllow, Text: s.Allow, Origin: `an "always" answer`}
}

func (s savedRule) upTo() level {
	if s.Risky {
		return risky
	}
	return change
}
