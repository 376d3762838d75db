package provider

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/catalog"
	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// serverRecord is what has been learned about the server at one address. All of it can
// be learned again, so a file that is damaged or cannot be written is no error.
type serverRecord struct {
	URL    string         `json:"url"`
	Quirks []learnedQuirk `json:"lessons,omitempty"`
	// Listed are the models of the server's own listing, with ids of the form ":NAME".
	Listed []catalog.Model `json:"listed,omitempty"`
}

type learnedQuirk struct {
	Quirk quirk.Quirk `json:"quirk"`
	// Model is empty if the quirk applies to every model of the server.
	Model   string    `json:"model,omitempty"`
	Learned time.Time `json:"learned"`
}

func (l learnedQuirk) expired() bool { return time.Since(l.Learned) > limits.QuirkLife }

// serverFile is the file that holds a serverRecord. With an empty path, nothing is
// stored.
type serverFile struct{ path, url string }

func serverFileFor(opts Options, baseURL string) serverFile {
	if opts.DataDir == "" {
		return serverFile{}
	}
	sum := sha256.Sum256([]byte(baseURL))
	return serverFile{filepath.Join(opts.DataDir, "endpoints", fmt.Sprintf("%x.json", sum[:8])), baseURL}
}

func (f serverFile) read() serverRecord {
	data, _ := os.ReadFile(f.path) // see serverRecord
	return decodeServerRecord(data)
}

func decodeServerRecord(data []byte) (m serverRecord) {
	if json.Unmarshal(data, &m) != nil {
		return serverRecord{}
	}
	m.Quirks = slices.DeleteFunc(m.Quirks, learnedQuirk.expired)
	return m
}

func (f serverFile) update(change func(*serverRecord)) {
	if f.path == "" {
		return
	}
	_ = textfile.Update(f.path, 0o600, func(data []byte) ([]byte, error) { // see serverRecord
		m := decodeServerRecord(data)
		m.URL = f.url
		change(&m)
		return json.Marshal(m)
	})
}

// quirks adds to known the quirks learned for a model. A later one replaces an earlier
// one that it contradicts.
func (m serverRecord) quirks(known quirk.Set, model string) quirk.Set {
	for _, l := range m.Quirks {
		if l.Model == "" || l.Model == model {
			known = known.With(l.Quirk)
		}
	}
	return known
}

func (m *serverRecord) learn(l learnedQuirk) {
	m.Quirks = append(slices.DeleteFunc(m.Quirks, func(old learnedQuirk) bool { return old.Quirk == l.Quirk && old.Model == l.Model }), l)
}
